// Switching stacks. This uses Boost.Context's bare switch. Its `fiber` class would unwind stacks by itself, and from
// Boost 1.88 would swap the exception state a second time.
#pragma once

#ifndef __EMSCRIPTEN__
#include <boost/context/detail/fcontext.hpp>
#endif

#include <cstddef>
#include <cstdint>

#include <twinrun/platform/sanitizers.hpp>

namespace twinrun::detail::context {

#ifdef __EMSCRIPTEN__

// The same as below, by JavaScript Promise Integration. See p2_coroutine/web/platform/context.cpp.
struct Transfer {
  void* fctx;
  void* data;
};
void* make(void* top, std::size_t size, void (*entry)(Transfer));
Transfer jump(void* to, void* data);
Transfer jump_and_call(void* to, void* data, Transfer (*first)(Transfer));
/// Here it returns, and so must `entry`, since only that frees the engine's stack.
void leave(void* to, void* data);

#else

/// What a switch brings: in `fctx` the context that was left, and in `data` its message.
using Transfer = boost::context::detail::transfer_t;

/// A context that calls `entry` at the first switch to it, on the `size` bytes below `top`.
inline void* make(void* top, std::size_t size, void (*entry)(Transfer)) {
  return boost::context::detail::make_fcontext(top, size, entry);
}

/// Keeps a context's rounding mode and floating-point flags while it is switched out. On x86-64 Boost does that itself.
class KeptFloatingPoint {
#ifdef __aarch64__
 public:
  [[gnu::always_inline]] KeptFloatingPoint() { read(control_, status_); }
  [[gnu::always_inline]] ~KeptFloatingPoint() {
    std::uint64_t control = 0;
    std::uint64_t status = 0;
    read(control, status);
    // Writing stalls the processor.
    if (control != control_) asm volatile("msr fpcr, %0" : : "r"(control_) : "memory");
    if (status != status_) asm volatile("msr fpsr, %0" : : "r"(status_) : "memory");
  }

 private:
  [[gnu::always_inline]] static void read(std::uint64_t& control, std::uint64_t& status) {
    asm volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(control), "=r"(status) : : "memory");
  }

  std::uint64_t control_ = 0;
  std::uint64_t status_ = 0;
#endif
};

/// `jump_fcontext` is entered by a call but leaves by a jump, after which the processor would mispredict every return
/// on the new stack. So it is entered by a jump too.
[[gnu::always_inline]] inline Transfer jump(void* to, void* data) {
#if defined(__x86_64__) && !defined(__AVX512F__) && !defined(__APX_F__) && !TWINRUN_ASAN && !TWINRUN_TSAN
  Transfer from{};
  auto* entry = &boost::context::detail::jump_fcontext;
  // The red zone is stepped over. The clobbers are those of any call.
  asm volatile("lea -128(%%rsp), %%rsp; lea 1f(%%rip), %%rax; push %%rax; jmp *%%rcx; 1: lea 128(%%rsp), %%rsp"
               : "=a"(from.fctx), "=d"(from.data), "+D"(to), "+S"(data), "+c"(entry)
               :
               : "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",
                 "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "st", "st(1)", "st(2)", "st(3)", "st(4)",
                 "st(5)", "st(6)", "st(7)", "cc", "memory");
  return from;
#else
  [[maybe_unused]] const KeptFloatingPoint kept{};
  return boost::context::detail::jump_fcontext(to, data);
#endif
}

/// Switches to `to`, and runs `first` on its stack. What that returns is what `to` is brought.
[[gnu::always_inline]] inline Transfer jump_and_call(void* to, void* data, Transfer (*first)(Transfer)) {
  [[maybe_unused]] const KeptFloatingPoint kept{};
  return boost::context::detail::ontop_fcontext(to, data, first);
}

/// The last switch out of a context.
[[gnu::always_inline]] inline void leave(void* to, void* data) { jump(to, data); }

#endif

}  // namespace twinrun::detail::context
