// A fault in a guard is only reported. Throwing from a signal handler is unsound in optimised code, which is why the
// stack limit is checked by each operation instead.
#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <initializer_list>
#include <memory>
#include <string_view>

#include <twinrun/core/task_record.hpp>
#include <twinrun/platform/process.hpp>
#include <twinrun/platform/stacks.hpp>

#include "closed_stacks.hpp"
#include "thread_pause.hpp"

namespace twinrun::detail {
namespace {

struct sigaction earlier_action;

void write_pieces(std::initializer_list<std::string_view> pieces) { std::ranges::for_each(pieces, write_error); }

void write_name(const TaskRecord& task) {
  write_pieces({"task ", task.origin.name.empty() ? "(unnamed)" : std::string_view(task.origin.name)});
  if (task.origin.spawned.line == 0) return;
  std::array<char, 16> digits{};
  const std::string_view line(digits.data(), std::to_chars(digits.begin(), digits.end(), task.origin.spawned.line).ptr);
  write_pieces({", spawned at ", task.origin.spawned.file, ":", line});
}

[[noreturn]] void report_overflow(const TaskRecord& task) {
  write_error("twinrun: stack overflow in ");
  write_name(task);
  write_error("; see Config::stack_size\n");
  std::abort();
}

[[noreturn]] void report_breach(const Schedulable* owner, const TaskRecord* culprit) {
  write_error("twinrun: a local variable was used while its task waited with its stack set aside\n  it belongs to ");
  owner ? write_name(record_of(*owner)) : write_error("a task that has been woken since");
  write_error("\n  it was used by ");
  culprit ? write_name(*culprit) : write_error("a thread that is no task");
  write_error("\n  With Config::compact_stacks, a task may lend its locals only while it has a scope open.\n");
  std::abort();
}

void on_fault(int signal, siginfo_t* info, void* context) {
  const TaskRecord* task = current_task();
  const auto* address = static_cast<const std::byte*>(info->si_addr);
  if (task && task->own.stack_guard && address >= task->own.stack_guard &&
      address < task->own.stack_guard + stack_guard_size) {
    report_overflow(*task);
  }
  if (info->si_code > 0) {
    if (const auto owner = ClosedStacks::owner_at(address)) report_breach(*owner, task);
  }
  const bool runs_once = (earlier_action.sa_flags & SA_RESETHAND) != 0;  // which only the kernel can see to
  if (earlier_action.sa_handler == SIG_DFL || earlier_action.sa_handler == SIG_IGN || runs_once) {
    // A real fault happens again on return, with its own address for the core dump. One that was sent does not.
    sigaction(signal, &earlier_action, nullptr);
    if (info->si_code <= 0) raise(signal);
  } else if (earlier_action.sa_flags & SA_SIGINFO) {
    earlier_action.sa_sigaction(signal, info, context);
  } else {
    earlier_action.sa_handler(signal);
  }
}

/// The handler cannot run on the stack that has just overflowed. A thread that has a signal stack keeps its own.
class SignalStack {
 public:
  SignalStack() {
    stack_t present{};
    if (sigaltstack(nullptr, &present) != 0 || (present.ss_flags & SS_DISABLE) == 0) return;
    // The kernel first saves the processor's registers there, and how much room those take depends on the processor.
    const std::size_t size = std::max<std::size_t>(SIGSTKSZ, 64 << 10);
    memory_ = std::make_unique_for_overwrite<std::byte[]>(size);
    const stack_t ours{.ss_sp = memory_.get(), .ss_size = size};
    sigaltstack(&ours, nullptr);
  }
  ~SignalStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (memory_) sigaltstack(&none, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;

 private:
  std::unique_ptr<std::byte[]> memory_;
};

}  // namespace

void watch_for_overflow() {
  // Signals belong to the real threads, which the search lends to those of the runtime.
  if constexpr (second_build::active) return second_build::note_watch_for_overflow();
  [[maybe_unused]] static const int installed = [] {
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    return sigaction(SIGSEGV, &action, &earlier_action);
  }();
  thread_local const SignalStack signal_stack;
  allow_pauses();
}

}  // namespace twinrun::detail
