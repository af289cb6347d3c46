// The unwinder starts only from its own caller. So it is called from a frame whose unwinding rules claim that its
// caller's registers are those that Boost.Context saved. The gdb script knows the same offsets.
#include "saved_stack.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace twinrun::detail {

#if defined(__x86_64__) || defined(__aarch64__)
/// `registers` is a saved context, with the stack pointer in place of its first word.
extern "C" [[gnu::visibility("hidden")]] void twinrun_call_from_context(void* argument, void (*function)(void*),
                                                                        const std::uintptr_t* registers);

asm(R"(
  .pushsection .text
  .globl twinrun_call_from_context
  .hidden twinrun_call_from_context
  .type twinrun_call_from_context, %function
  .p2align 4
twinrun_call_from_context:
  .cfi_startproc
)"
#ifdef __x86_64__
    R"(
  push %rbx
  .cfi_adjust_cfa_offset 8
  .cfi_offset %rbx, -16
  mov %rdx, %rbx
  .cfi_remember_state
  .cfi_def_cfa %rbx, 0
  .cfi_offset %rsp, 0
  .cfi_offset %r12, 0x10
  .cfi_offset %r13, 0x18
  .cfi_offset %r14, 0x20
  .cfi_offset %r15, 0x28
  .cfi_offset %rbx, 0x30
  .cfi_offset %rbp, 0x38
  .cfi_offset %rip, 0x40
  call *%rsi
  .cfi_restore_state
  pop %rbx
  .cfi_adjust_cfa_offset -8
  .cfi_restore %rbx
)"
#else
    R"(
  stp x19, x30, [sp, -16]!
  .cfi_adjust_cfa_offset 16
  .cfi_offset x19, -16
  .cfi_offset x30, -8
  mov x19, x2
  .cfi_remember_state
  .cfi_def_cfa x19, 0
  .cfi_offset sp, 0
  .irp number, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
  .cfi_offset \number, 0x40 + 8 * (\number - 19)
  .endr
  blr x1
  .cfi_restore_state
  ldp x19, x30, [sp], 16
  .cfi_adjust_cfa_offset -16
  .cfi_restore x19
  .cfi_restore x30
)"
#endif
    R"(
  ret
  .cfi_endproc
  .size twinrun_call_from_context, . - twinrun_call_from_context
  .popsection
)");

namespace {

#ifdef __x86_64__
using SavedRegisters = std::array<std::uintptr_t, 9>;
constexpr std::size_t return_address = 8;

/// `context::jump` steps over the red zone, and its first instruction afterwards steps back.
std::size_t bytes_stepped_over(const SavedRegisters& registers) {
  constexpr std::array<unsigned char, 8> step_back = {0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0};  // lea 128(%rsp), %rsp
  return std::memcmp(reinterpret_cast<void*>(registers[return_address]), step_back.data(), step_back.size()) == 0 ? 128
                                                                                                                  : 0;
}
#else
using SavedRegisters = std::array<std::uintptr_t, 22>;
constexpr std::size_t return_address = 19;

std::size_t bytes_stepped_over(const SavedRegisters&) { return 0; }
#endif

/// Boost writes below the frames that ASan knows of, where it may remember the red zones of earlier ones.
__attribute__((no_sanitize("address"))) void read_words(const volatile std::uintptr_t* from, std::uintptr_t* to,
                                                        std::size_t count) {
  while (count-- > 0) *to++ = *from++;
}

}  // namespace

std::span<CodeAddress> capture_saved_stack(const void* context, std::span<CodeAddress> room) noexcept {
  SavedRegisters registers{};
  read_words(static_cast<const std::uintptr_t*>(context), registers.data(), registers.size());
  registers.front() = reinterpret_cast<std::uintptr_t>(context) + sizeof registers + bytes_stepped_over(registers);
  const auto capture = [](void* erased) {
    auto& stack = *static_cast<std::span<CodeAddress>*>(erased);
    stack = capture_stack(stack);
  };
  twinrun_call_from_context(&room, capture, registers.data());
  return {std::ranges::find(room, registers[return_address] - 1), room.end()};
}
#else
std::span<CodeAddress> capture_saved_stack(const void*, std::span<CodeAddress>) noexcept { return {}; }
#endif

}  // namespace twinrun::detail
