// The runtime's per-thread storage. A task may come back from any park on another thread, and compilers reuse the
// address of a thread-local variable across calls. So the address is worked out where they cannot see it.
#pragma once

#include <cstddef>

namespace twinrun::detail::sync {

enum class Slot : std::size_t { task, worker, count };

/// Where other threads can read the calling thread's slot.
void* const* slot_address(Slot slot) noexcept;

// These work in any module and on any processor.
void* read_slot(Slot slot) noexcept;
void write_slot(Slot slot, void* value) noexcept;

#ifdef __x86_64__
/// How far the slots lie from the thread pointer, if they are part of the executable. It stays 0 in a shared library,
/// whose slots may lie anywhere: asking the linker for a fixed distance could stop `dlopen` from loading it.
[[gnu::visibility("hidden")]] inline constinit std::ptrdiff_t slots_offset = 0;
#endif

template <Slot slot>
[[gnu::always_inline]] inline void* per_thread() noexcept {
#ifdef __x86_64__
  if (const std::ptrdiff_t offset = slots_offset; __builtin_expect_with_probability(offset != 0, true, 1)) {
    void* value = nullptr;
    asm volatile("movq %%fs:%c2(%1), %0" : "=r"(value) : "r"(offset), "i"(static_cast<int>(slot) * sizeof value));
    return value;
  }
#endif
  return read_slot(slot);
}

template <Slot slot>
[[gnu::always_inline]] inline void set_per_thread(void* value) noexcept {
#ifdef __x86_64__
  if (const std::ptrdiff_t offset = slots_offset; __builtin_expect_with_probability(offset != 0, true, 1)) {
    asm volatile("movq %0, %%fs:%c2(%1)" : : "r"(value), "r"(offset), "i"(static_cast<int>(slot) * sizeof value));
    return;
  }
#endif
  write_slot(slot, value);
}

}  // namespace twinrun::detail::sync
