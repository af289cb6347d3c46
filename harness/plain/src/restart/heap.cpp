#include "heap.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace twinrun::plain {
namespace {

/// It lies just before its block.
struct alignas(16) Header {
  static constexpr std::uint64_t live = 0x7477696e72756e21;

  std::uint64_t size;
  std::uint64_t link;  ///< `live`, or the block of its class that was freed before it.
};

Header& header_of(const void* block) { return const_cast<Header*>(static_cast<const Header*>(block))[-1]; }

/// Sizes go up by 16 to 1,024, and then in four steps to each doubling.
std::size_t step_for(std::size_t size) { return size <= 1024 ? 16 : std::bit_floor(size - 1) / 4; }
std::size_t rounded(std::size_t size) { return (size + step_for(size) - 1) / step_for(size) * step_for(size); }
std::size_t class_of(std::size_t size) {
  return size <= 1024 ? size / 16 : 24 + 4 * (std::countr_zero(step_for(size)) + 2) + size / step_for(size) - 4;
}

}  // namespace

Heap::Block Heap::allocate(std::size_t size, std::size_t alignment) {
  if (size >= capacity || alignment >= capacity) return {};
  if (!std::exchange(is_mapped_, true)) reserve_pages(capacity, heap_address);
  size = rounded(std::max<std::size_t>(size, 1));
  alignment = std::max(alignment, alignof(Header));

  void*& freed = latest_freed_[class_of(size)];
  if (freed && reinterpret_cast<std::uintptr_t>(freed) % alignment == 0) {
    void* next = reinterpret_cast<void*>(std::exchange(header_of(freed).link, Header::live));
    return {std::exchange(freed, next), true};
  }
  const std::size_t offset = (used_ + sizeof(Header) + alignment - 1) / alignment * alignment;
  if (offset + size > capacity) return {};
  used_ = offset + size;
  void* block = reinterpret_cast<void*>(heap_address + offset);
  header_of(block) = {size, Header::live};
  return {block};
}

bool Heap::is_live(const void* block) const {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(block) - heap_address;
  return offset % alignof(Header) == 0 && offset >= sizeof(Header) && offset < used_ &&
         header_of(block).link == Header::live;
}

std::size_t Heap::size_of(const void* block) { return header_of(block).size; }

void Heap::retire(void* block) { header_of(block).link = 0; }

void Heap::free(void* block) {
  Header& header = header_of(block);
  header.link = reinterpret_cast<std::uint64_t>(std::exchange(latest_freed_[class_of(header.size)], block));
}

}  // namespace twinrun::plain
