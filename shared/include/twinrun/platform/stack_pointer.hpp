#pragma once

#include <cstdint>

namespace twinrun::detail {

[[gnu::always_inline]] inline std::uintptr_t stack_pointer() noexcept {
#ifdef __x86_64__
  std::uintptr_t pointer = 0;
  asm volatile("mov %%rsp, %0" : "=r"(pointer));
  return pointer;
#else
  return []() __attribute__((noinline)) { return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)); }();
#endif
}

}  // namespace twinrun::detail
