#include "shadow_pages.hpp"

#include <algorithm>

#include "pages.hpp"

namespace twinrun::plain {

ShadowPages::ShadowPages(std::size_t bytes_per_word)
    : bytes_per_word_(bytes_per_word),
      regions_(reinterpret_cast<std::byte**>(reserve_pages(region_count * sizeof(std::byte*)))) {
  // A region may be mapped while the program counts as running, and an allocation would then come back here.
  mapped_.reserve(region_count);
}

ShadowPages::~ShadowPages() {
  for (std::byte* region : mapped_) free_pages(region, shadow_size());
  free_pages(static_cast<void*>(regions_), region_count * sizeof(std::byte*));
}

[[gnu::noinline]] void ShadowPages::map(std::byte*& region) {
  mapped_.push_back(region = reserve_pages(shadow_size()));
}

void ShadowPages::clear(std::uintptr_t address, std::size_t size) {
  const std::uintptr_t end = (address + size + 7) / 8 * 8;
  for (address -= address % 8; address < end;) {
    const std::uintptr_t next = std::min(end, address - address % region_size + region_size);
    zero_bytes(of_word(address), (next - address) / 8 * bytes_per_word_);
    address = next;
  }
}

void ShadowPages::clear_all() {
  for (std::byte* region : mapped_) zero_bytes(region, shadow_size());
}

}  // namespace twinrun::plain
