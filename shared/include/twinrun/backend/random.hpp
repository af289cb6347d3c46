#pragma once

#include <cstdint>

namespace twinrun::detail {

/// Scrambles `value` one to one, with the constants of SplitMix64.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

/// A seed or a key derived from two others.
constexpr std::uint64_t combine(std::uint64_t first, std::uint64_t second) {
  return scramble(scramble(first + 0x9e3779b97f4a7c15) + second);
}

/// The generator and its draws are our own, since the standard's distributions differ between libraries and a seed
/// must mean the same everywhere.
class Random {
 public:
  constexpr explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  constexpr std::uint64_t next() { return scramble(state_ += 0x9e3779b97f4a7c15); }

  /// From 0 to `bound` - 1.
  constexpr std::uint64_t below(std::uint64_t bound) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<std::uint64_t>((Wide{next()} * bound) >> 64);
  }

 private:
  std::uint64_t state_;
};

}  // namespace twinrun::detail
