// Tasks that wait in the same place have much the same stacks. So a stack is kept as its differences from a pattern:
// each block of eight words has a mask of the words that differ, and each of those a mask and its differing bytes.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace twinrun::detail::packing {

using Word = std::uint64_t;
using WordBytes = std::array<std::uint8_t, sizeof(Word)>;
inline constexpr std::size_t block_words = 8;

/// A stack has red zones, and what another thread has written.
[[gnu::noinline]] __attribute__((no_sanitize("address", "thread"))) inline Word read_unwatched(const Word& word) {
  return word;
}

/// A pattern has zeros beyond its end.
inline Word expected_at(std::span<const Word> pattern, std::size_t index) {
  return index < pattern.size() ? pattern[index] : 0;
}

/// Gives the packed size, and writes nothing if `packed` is null.
inline std::size_t pack(std::span<const Word> words, std::span<const Word> pattern, std::uint8_t* packed) {
  std::size_t size = 0;
  std::size_t words_mask = 0;
  const auto append = [&](std::uint8_t byte) { return packed ? (packed[size] = byte, size++) : size++; };
  const auto set_bit = [&](std::size_t mask, std::size_t bit) { return packed && (packed[mask] |= 1U << bit) != 0; };
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (index % block_words == 0) words_mask = append(0);
    const Word difference = read_unwatched(words[index]) ^ expected_at(pattern, index);
    if (difference == 0) continue;
    set_bit(words_mask, index % block_words);
    const std::size_t bytes_mask = append(0);
    const auto bytes = std::bit_cast<WordBytes>(difference);
    for (std::size_t bit = 0; bit < bytes.size(); ++bit) {
      if (bytes[bit] != 0) set_bit(bytes_mask, bit), append(bytes[bit]);
    }
  }
  return size;
}

/// Fills `words`, which begin at the word `first` of a block, and gives the rest of `packed`.
inline const std::uint8_t* unpack(const std::uint8_t* packed, std::span<const Word> pattern, std::size_t first,
                                  std::span<Word> words) {
  unsigned words_mask = 0;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (index % block_words == 0) words_mask = *packed++;
    WordBytes difference{};
    const unsigned bytes_mask = (words_mask >> index % block_words & 1) != 0 ? *packed++ : 0;
    for (std::size_t bit = 0; bytes_mask >> bit != 0; ++bit) {
      if ((bytes_mask >> bit & 1) != 0) difference[bit] = *packed++;
    }
    words[index] = std::bit_cast<Word>(difference) ^ expected_at(pattern, first + index);
  }
  return packed;
}

}  // namespace twinrun::detail::packing
