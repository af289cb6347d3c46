#pragma once

#include <cstddef>

namespace twinrun::detail {

/// Makes `stack_guard_size` bytes from `start` trap. Throws std::system_error if the system has no room for that.
void install_guard(std::byte* start);
/// Says that the memory of `count` guards was unmapped.
void forget_guards(std::size_t count) noexcept;

}  // namespace twinrun::detail
