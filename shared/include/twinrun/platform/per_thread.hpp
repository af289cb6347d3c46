// The runtime's per-thread storage. A task may come back from any park on another thread, and compilers reuse the
// address of a thread-local variable across calls. So the address is worked out where they cannot see it.
#pragma once

#include <cstddef>

namespace twinrun::detail::sync {

enum class Slot : std::size_t { task, worker, count };

#ifdef __x86_64__
template <Slot slot>
[[gnu::always_inline]] inline void* per_thread() noexcept {
  void* value = nullptr;
  asm volatile("movq twinrun_per_thread@gottpoff(%%rip), %0; movq %%fs:%c1(%0), %0"
               : "=r"(value)
               : "i"(static_cast<std::size_t>(slot) * sizeof value));
  return value;
}

template <Slot slot>
[[gnu::always_inline]] inline void set_per_thread(void* value) noexcept {
  std::size_t offset = 0;
  asm volatile("movq twinrun_per_thread@gottpoff(%%rip), %0; movq %2, %%fs:%c1(%0)"
               : "=&r"(offset)
               : "i"(static_cast<std::size_t>(slot) * sizeof value), "r"(value));
}
#else
void* read_slot(Slot slot) noexcept;
void write_slot(Slot slot, void* value) noexcept;

template <Slot slot>
void* per_thread() noexcept {
  return read_slot(slot);
}

template <Slot slot>
void set_per_thread(void* value) noexcept {
  write_slot(slot, value);
}
#endif

}  // namespace twinrun::detail::sync
