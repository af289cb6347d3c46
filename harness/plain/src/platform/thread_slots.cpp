#include "thread_slots.hpp"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <deque>

#include <twinrun/platform/threads.hpp>

#include "pages.hpp"

// twinrun_call_on_stack(argument, function, top). It says that it has no caller, which ends any unwinding or backtrace.
asm(R"(
  .pushsection .text
  .type twinrun_call_on_stack, @function
twinrun_call_on_stack:
  .cfi_startproc
  .cfi_undefined rip
  push %rbp
  mov %rsp, %rbp
  mov %rdx, %rsp
  call *%rsi
  mov %rbp, %rsp
  pop %rbp
  ret
  .cfi_endproc
  .size twinrun_call_on_stack, . - twinrun_call_on_stack
  .popsection
  .globl twinrun_call_on_stack
  .hidden twinrun_call_on_stack
)");
extern "C" void twinrun_call_on_stack(void* argument, void (*function)(void*), std::uintptr_t top);

namespace twinrun::plain {
namespace {

constexpr std::size_t guard_size = std::size_t{1} << 20;
constexpr std::size_t slot_spacing = std::size_t{256} << 20;

const bool may_write_thread_pointer = (getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) != 0;

void* sleep_for_good(void* asleep) {
  detail::name_thread("twinrun-locals");
  static_cast<std::atomic<bool>*>(asleep)->store(true);
  // Not through the C library, which would set the errno that it has lent.
  while (true) {
    long result = SYS_pause;
    asm volatile("syscall" : "+a"(result)::"rcx", "r11", "memory");
  }
}

}  // namespace

[[gnu::noinline]] ThreadPointer thread_pointer() noexcept {
  ThreadPointer pointer = nullptr;
  asm volatile("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

[[gnu::noinline]] void set_thread_pointer(ThreadPointer pointer) noexcept {
  if (may_write_thread_pointer) {
    asm volatile("wrfsbase %0" ::"r"(pointer) : "memory");
  } else {
    long result = SYS_arch_prctl;
    asm volatile("syscall" : "+a"(result) : "D"(ARCH_SET_FS), "S"(pointer) : "rcx", "r11", "memory");
  }
}

ThreadSlot* ThreadSlot::numbered(std::size_t number) {
  static auto& slots = *new std::deque<ThreadSlot>;
  if (number < slots.size()) return &slots[number];

  const std::size_t locals_size = (detail::thread_overhead() / 4096 + 16) * 4096;
  const std::size_t size = guard_size + stack_size + locals_size;
  std::byte* start = reserve_pages(size, stacks_address + slots.size() * slot_spacing);
  mprotect(start, guard_size, PROT_NONE);
  ThreadSlot slot;
  slot.stack_ = {reinterpret_cast<std::uintptr_t>(start) + guard_size, stack_size};
  slot.locals_ = {slot.stack_.start + stack_size, locals_size};

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, reinterpret_cast<void*>(slot.locals_.start), locals_size);
  sigset_t all;
  sigfillset(&all);
  pthread_attr_setsigmask_np(&attributes, &all);
  // The thread must have made its last use of its own variables before they are lent.
  static constinit std::atomic<bool> asleep;
  asleep = false;
  const int error = pthread_create(&slot.handle_, &attributes, sleep_for_good, &asleep);
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    free_pages(start, size);
    return nullptr;
  }
  while (!asleep) sched_yield();
  return &slots.emplace_back(slot);
}

std::size_t ThreadSlot::number_of(pthread_t handle) { return (handle - stacks_address) / slot_spacing; }

void ThreadSlot::reset_locals() const {
  for (const Module& module : modules()) {
    const auto& [offset, size, initial] = module.thread_locals;
    if (!module.is_reset() || size == 0) continue;
    std::byte* start = static_cast<std::byte*>(pointer()) + offset;
    std::fill(std::ranges::copy(initial, start).out, start + size, std::byte());
  }
}

void call_on_stack(AddressRange stack, detail::FunctionRef<void()> body) {
  using Body = detail::FunctionRef<void()>;
  twinrun_call_on_stack(&body, [](void* erased) { (*static_cast<Body*>(erased))(); }, stack.start + stack.size);
}

}  // namespace twinrun::plain
