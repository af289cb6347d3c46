// About half of a stack's bytes are zero. So each group of eight is kept as a mask, and those of them that are not.
#pragma once

#include <cstddef>
#include <span>

namespace twinrun::detail {

inline constexpr std::size_t packed_group = 8;

/// Gives the packed size, and writes nothing if `packed` is null. `bytes` is whole groups. They may be a stack's, with
/// red zones and with what another thread has written.
__attribute__((no_sanitize("address", "thread"))) inline std::size_t pack(const std::byte* bytes, std::size_t count,
                                                                          std::byte* packed) {
  std::size_t size = 0;
  for (std::size_t first = 0; first < count; first += packed_group) {
    const std::size_t mask_at = size++;
    std::byte mask{};
    for (std::size_t bit = 0; bit < packed_group; ++bit) {
      if (bytes[first + bit] == std::byte{}) continue;
      mask |= std::byte{1} << bit;
      if (packed) packed[size] = bytes[first + bit];
      ++size;
    }
    if (packed) packed[mask_at] = mask;
  }
  return size;
}

/// Fills `bytes`, and gives the rest of `packed`.
inline const std::byte* unpack(const std::byte* packed, std::span<std::byte> bytes) {
  for (; !bytes.empty(); bytes = bytes.subspan(packed_group)) {
    const std::byte mask = *packed++;
    for (std::size_t bit = 0; bit < packed_group; ++bit) {
      bytes[bit] = (mask >> bit & std::byte{1}) == std::byte{} ? std::byte{} : *packed++;
    }
  }
  return packed;
}

}  // namespace twinrun::detail
