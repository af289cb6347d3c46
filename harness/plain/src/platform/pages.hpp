#pragma once

#include <cstddef>
#include <cstdint>

namespace twinrun::plain {

// The heap and the stacks lie at the same addresses in every process and on both runtimes, since programs hash
// addresses, and a replay must go the same way.
inline constexpr std::uintptr_t heap_address = 0x1000'0000'0000;
inline constexpr std::uintptr_t stacks_address = 0x1100'0000'0000;

/// Zeroed pages that take no memory until they are used, at `address` unless that is 0. Ends the process if it cannot.
std::byte* reserve_pages(std::size_t size, std::uintptr_t address = 0) noexcept;
void free_pages(void* start, std::size_t size) noexcept;
/// A long stretch gives its pages back.
void zero_bytes(std::byte* start, std::size_t size) noexcept;

}  // namespace twinrun::plain
