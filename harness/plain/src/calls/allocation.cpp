// The allocator. The C library's own allocations stay in its own heap, since its state outlasts each execution.
#include <malloc.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "../hooks/accesses.hpp"
#include "../interception.hpp"
#include "../restart/program_heap.hpp"

extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void __libc_free(void* block);
}

namespace twinrun::plain {
namespace {

constexpr std::size_t usual_alignment = alignof(std::max_align_t);
/// Past this, freed blocks of the system's heap go back to it before the run ends.
constexpr std::size_t most_freed_bytes_kept = std::size_t{64} << 20;

bool uses_program_heap(const Interception& from) {
  return (from ? from.run().is_whole_program() : is_loading()) && !is_system_code(from.caller.returns_to);
}

void* hand_over(Interception& from, void* block, std::size_t size, bool was_used) {
  if (!from || !block) return block;
  const AddressRange range{reinterpret_cast<std::uintptr_t>(block), size};
  if (was_used) from.thread().shadow.forget(range.start, Heap::contains(block) ? Heap::size_of(block) : size);
  if (from.run().traced) from.run().races.note_allocation(range, from.site());
  ++from.thread().progress;
  return block;
}

void* allocate(Interception& from, std::size_t size, std::size_t alignment = usual_alignment) {
  if (!uses_program_heap(from)) {
    return hand_over(from, alignment > usual_alignment ? __libc_memalign(alignment, size) : __libc_malloc(size), size,
                     true);
  }
  const auto [block, was_used] = program_heap().allocate(size, alignment);
  if (!block) errno = ENOMEM;
  return hand_over(from, block, size, was_used);
}

void check_free(Interception& from, void* block, std::size_t size) {
  ++from.thread().progress;
  if (from.is_watched()) from.access(block, size, AccessKind::free);
}

void deallocate(Interception& from, void* block) {
  if (Heap::contains(block)) {
    if (!from && !is_loading()) {
      // A C++ library may free an exception in a tail call from one of ours, which then seems to be the caller.
      if (running && program_heap().is_live(block)) Heap::retire(block);
      return;  // Its memory comes back when the heap is put back.
    }
    if (from && program_heap().is_live(block) && from.is_watched()) step_if_racing(from, block, AccessKind::free);
    if (from && !program_heap().is_live(block)) from.panic("a block was freed twice, or was never allocated");
    if (from) check_free(from, block, Heap::size_of(block));
    return program_heap().free(block);
  }
  if (!from || !block || !from.is_watched()) return __libc_free(block);
  const std::size_t size = malloc_usable_size(block);
  check_free(from, block, size);
  from.run().freed_bytes += size;
  if (from.run().freed_bytes <= most_freed_bytes_kept) return from.run().freed_blocks.push_back(block);
  from.thread().shadow.forget(reinterpret_cast<std::uintptr_t>(block), size);
  __libc_free(block);
}

void* reallocate(Interception& from, void* block, std::size_t size) {
  if (block && !Heap::contains(block) && (!from || !from.is_watched()))
    return hand_over(from, __libc_realloc(block, size), size, true);
  void* larger = size == 0 && block ? nullptr : allocate(from, size);
  if (!block || (!larger && size != 0)) return larger;
  if (larger) std::memcpy(larger, block, std::min(size, malloc_usable_size(block)));
  deallocate(from, block);
  return larger;
}

}  // namespace

extern "C" {

void* malloc(std::size_t size) noexcept {
  Interception from;
  return allocate(from, size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  Interception from;
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return errno = ENOMEM, nullptr;
  if (!uses_program_heap(from)) return hand_over(from, __libc_calloc(count, size), bytes, true);
  void* block = allocate(from, bytes);
  if (block) zero_bytes(static_cast<std::byte*>(block), bytes);
  return block;
}

void* realloc(void* block, std::size_t size) noexcept {
  Interception from;
  return reallocate(from, block, size);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  Interception from;
  return allocate(from, size, alignment);
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  Interception from;
  return allocate(from, size, alignment);
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  Interception from;
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* made = allocate(from, size, alignment);
  return made ? (*block = made, 0) : ENOMEM;
}

void free(void* block) noexcept {
  Interception from;
  deallocate(from, block);
}

std::size_t malloc_usable_size(void* block) noexcept {
  return Heap::contains(block) ? Heap::size_of(block) : REAL(malloc_usable_size)(block);
}

}  // extern "C"

}  // namespace twinrun::plain
