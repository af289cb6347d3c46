#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace twinrun::plain {

/// A fixed number of bytes beside each word of the address space. They start as zero, and take memory when first used.
class ShadowPages {
 public:
  explicit ShadowPages(std::size_t bytes_per_word);
  ~ShadowPages();
  ShadowPages(const ShadowPages&) = delete;
  ShadowPages& operator=(const ShadowPages&) = delete;

  [[gnu::always_inline]] std::byte* of_word(std::uintptr_t address) {
    std::byte*& region = regions_[(address >> region_bits) % region_count];
    if (!region) [[unlikely]]
      map(region);
    return region + address % region_size / 8 * bytes_per_word_;
  }

  /// Zeroes those of every word that the range touches.
  void clear(std::uintptr_t address, std::size_t size);
  void clear_all();

 private:
  static constexpr int region_bits = 24;
  static constexpr std::size_t region_size = std::size_t{1} << region_bits;
  static constexpr std::size_t region_count = std::size_t{1} << (47 - region_bits);

  std::size_t shadow_size() const { return region_size / 8 * bytes_per_word_; }
  void map(std::byte*& region);

  const std::size_t bytes_per_word_;
  std::byte** regions_;
  std::vector<std::byte*> mapped_;
};

}  // namespace twinrun::plain
