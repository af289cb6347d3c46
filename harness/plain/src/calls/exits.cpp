#include "exits.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <ranges>

#include "../interception.hpp"

namespace twinrun::plain {
namespace {

constexpr std::array crash_signals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
std::array<struct ::sigaction, NSIG> earlier_actions;
std::terminate_handler earlier_terminate = nullptr;

/// For a place deep in a library, from which only a real unwinding leads back to the program.
[[noreturn]] void panic_here(Thread& self, std::string message) {
  std::array<CodeAddress, 64> room{};
  Sites& sites = self.run.process.sites;
  SiteId site = 0;
  const auto stack = detail::capture_stack(room);
  for (const auto call : std::views::reverse(stack)) site = sites.child_of(site, call + 1);
  self.run.end(self, Verdict::panic, std::move(message), sites.describe(site).where);
}

void on_crash(int signal, siginfo_t* info, void* /*context*/) {
  // An atomic access faults in twinrun's code, but it is the program's all the same.
  Thread* self = running ? running : faulting_for;
  if (!self) {
    ::sigaction(signal, &earlier_actions[signal], nullptr);
    if (info->si_code <= 0 || signal == SIGTRAP) raise(signal);
    return;
  }
  running = nullptr;
  faulting_for = nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  constexpr std::uintptr_t near = 1 << 20;
  std::string message = std::string("the program crashed with SIG") + sigabbrev_np(signal);
  if (signal == SIGSEGV && address < 4096) message += ", through a null pointer";
  if (signal == SIGSEGV && self->stack.start - address < near) message += ", as its stack overflowed";
  panic_here(*self, std::move(message));
}

[[noreturn]] void on_program_terminate() {
  Thread* self = std::exchange(running, nullptr);
  if (!self) {
    earlier_terminate();
    std::abort();
  }
  const std::exception_ptr error = std::current_exception();
  panic_here(*self, error ? "uncaught exception: " + detail::describe_failure(error).message
                          : "std::terminate was called, as when a std::thread is destroyed before it is joined");
}

[[noreturn]] void end_process(Interception& from, int status) {
  ControlledRun& run = from.run();
  Operation exiting(from, Op::exit, nullptr);
  if (run.others_are_alive()) exiting.step_always();
  run.controller().touch_everything();
  exiting.record([&] { return std::to_string(status); });
  if (status % 256 == 0) run.end(from.thread(), Verdict::pass);
  from.panic(bad_exit + std::to_string(status & 255));
}

[[gnu::always_inline]] inline void order_through_exceptions() {
  // Threads that share an exception count their references to it in the C++ library, where nothing is seen.
  if (const Interception from; from) {
    from.clock().acquire(from.run().through_exceptions);
    from.clock().release(from.run().through_exceptions);
  }
}

}  // namespace

void exit_program(Thread& self, int status, Caller caller) {
  destroy_thread_locals(self);
  for (std::vector<ExitHandler>& handlers = self.run.exit_handlers; !handlers.empty();) {
    const ExitHandler latest = handlers.back();
    handlers.pop_back();
    latest.call(latest.argument);
  }
  run_finalisers();
  Interception from(caller);
  end_process(from, status);
}

void outlast_threads(Thread& self) {
  destroy_thread_locals(self);
  destroy_key_values(&self);
  Interception from(Caller{});
  self.run.for_each_thread([&](Thread& other) { await_end(from, other); });
}

void overflow_stack(Thread& self) { panic_here(self, "the program crashed, as its stack overflowed"); }

bool is_crash(int signal) { return std::ranges::count(crash_signals, signal) > 0; }

void catch_crashes() {
  struct ::sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : crash_signals) ::sigaction(signal, &action, &earlier_actions[signal]);
}

void catch_termination() {
  const std::terminate_handler before = std::set_terminate(on_program_terminate);
  if (!earlier_terminate) earlier_terminate = before;
}

extern "C" {

void exit(int status) noexcept {
  if (Thread* self = running; self && self->run.is_whole_program()) exit_program(*self, status, Caller::here());
  REAL(exit)(status);
  __builtin_unreachable();
}

#define EXIT_AT_ONCE(name, ...)                                                              \
  void name(int status) __VA_ARGS__ {                                                        \
    if (Interception from; from && from.run().is_whole_program()) end_process(from, status); \
    REAL(name)(status);                                                                      \
    __builtin_unreachable();                                                                 \
  }

EXIT_AT_ONCE(_exit, )
EXIT_AT_ONCE(_Exit, noexcept)
EXIT_AT_ONCE(quick_exit, noexcept)

int __cxa_atexit(void (*destroy)(void*), void* object, void* module) noexcept {
  const Interception from;
  if (!from || !from.run().is_whole_program())
    return REAL_AS(int(void (*)(void*), void*, void*), "__cxa_atexit")(destroy, object, module);
  from.run().exit_handlers.push_back({destroy, object});
  return 0;
}

void abort() noexcept {
  if (const Interception from; from) panic_here(from.thread(), "the program called abort");
  REAL(abort)();
  __builtin_unreachable();
}

[[noreturn]] void __assert_fail(const char* condition, const char* file, unsigned line, const char* function) noexcept {
  if (Interception from; from) from.panic(std::string("assertion failed: ") + condition);
  REAL(__assert_fail)(condition, file, line, function);
  __builtin_unreachable();
}

void __cxa_end_catch() {
  order_through_exceptions();
  REAL_AS(void(), "__cxa_end_catch")();
}

void release_exception(void* pointer) noexcept __asm__("_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv");
void release_exception(void* pointer) noexcept {
  order_through_exceptions();
  REAL_AS(void(void*), "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv")(pointer);
}

}  // extern "C"

}  // namespace twinrun::plain
