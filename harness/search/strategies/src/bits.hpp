#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <twinrun/backend/random.hpp>

namespace twinrun::strategies {

/// A set of small numbers. std::bitset has no quick way to list its members.
class Bits {
 public:
  static constexpr std::size_t capacity = 512;

  void add(std::size_t member) { words_[member / 64] |= std::uint64_t{1} << member % 64; }
  bool has(std::size_t member) const { return (words_[member / 64] >> member % 64 & 1) != 0; }

  Bits& operator|=(const Bits& other) {
    for (std::size_t at = 0; at < words_.size(); ++at) words_[at] |= other.words_[at];
    return *this;
  }
  friend Bits operator|(Bits left, const Bits& right) { return left |= right; }

  bool overlaps(const Bits& other) const {
    std::uint64_t common = 0;
    for (std::size_t at = 0; at < words_.size(); ++at) common |= words_[at] & other.words_[at];
    return common != 0;
  }

  std::uint64_t hash() const {
    std::uint64_t hash = 0;
    for (const std::uint64_t word : words_) hash = detail::scramble(hash + word + 1);
    return hash;
  }

  template <class Act>
  void for_each(Act act) const {
    for_each(act, Bits());
  }

  template <class Act>
  void for_each(Act act, const Bits& except) const {
    for (std::size_t at = 0; at < words_.size(); ++at) {
      for (std::uint64_t word = words_[at] & ~except.words_[at]; word != 0; word &= word - 1) {
        act(64 * at + std::countr_zero(word));
      }
    }
  }

 private:
  std::array<std::uint64_t, capacity / 64> words_{};
};

}  // namespace twinrun::strategies
