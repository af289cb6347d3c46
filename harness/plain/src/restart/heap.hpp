#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "../platform/pages.hpp"

namespace twinrun::plain {

/// The program's heap. All its state is in its own bytes and in this object, so that a copy of both restores it. Like
/// the C library's, it reuses the latest freed block first, which lets an ABA fault show.
class Heap {
 public:
  static bool contains(const void* block) { return reinterpret_cast<std::uintptr_t>(block) - heap_address < capacity; }

  struct Block {
    void* start = nullptr;  ///< Null if there is no room.
    bool was_used = false;
  };
  Block allocate(std::size_t size, std::size_t alignment);
  /// Whether `block` was allocated here and has not been freed.
  bool is_live(const void* block) const;
  static std::size_t size_of(const void* block);
  void free(void* block);
  /// Like `free`, but the block is not used again.
  static void retire(void* block);

  std::span<std::byte> used() const { return {reinterpret_cast<std::byte*>(heap_address), used_}; }

 private:
  static constexpr std::size_t capacity = std::size_t{64} << 30;

  bool is_mapped_ = false;
  std::size_t used_ = 0;
  std::array<void*, 192> latest_freed_{};  ///< For each class of size.
};

}  // namespace twinrun::plain
