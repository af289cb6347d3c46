#pragma once

#include <cstddef>
#include <span>

namespace twinrun::detail {

/// Makes `stack_guard_size` bytes from `start` trap. Throws std::system_error if the system has no room for that.
void install_guard(std::byte* start);
/// Says that the memory of `count` guards was unmapped.
void forget_guards(std::size_t count) noexcept;

bool kernel_marks_guards();
// Where it does. A marked page has no memory and traps, and its mapping stays in one piece.
[[nodiscard]] bool mark_pages(std::span<std::byte> pages);
[[nodiscard]] bool unmark_pages(std::span<std::byte> pages);

}  // namespace twinrun::detail
