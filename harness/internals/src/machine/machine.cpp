#include "machine.hpp"

#include <boost/context/detail/fcontext.hpp>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

#include <twinrun/core/task_record.hpp>

namespace twinrun::internals {
namespace {

namespace context = boost::context::detail;

/// The oracle may run on a simulated thread, so that gets what a real one has.
constexpr std::size_t thread_stack_size = std::size_t{8} << 20;
/// No thread is held up for longer at a stretch, so a program can tell a timer that is late from one that is lost.
constexpr std::chrono::milliseconds longest_hold_up{10};

constexpr std::string_view ends = "every run ends";

[[noreturn]] void on_terminate() {
  const std::exception_ptr error = std::current_exception();
  const std::string cause = error ? ", with the exception: " + detail::describe_failure(error).message : "";
  Machine::active().fail({Verdict::crash, "", "std::terminate was called" + cause});
}

void on_crash(int number) {
  if (!Machine::is_active()) {
    std::signal(number, SIG_DFL);
    std::raise(number);
    return;
  }
  // This handler never returns, so nothing else would unblock the signal.
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  Machine::active().fail({Verdict::crash, "", strsignal(number)});
}

/// A crash is a finding like any other, with its seed and its history.
bool catch_crashes() {
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) std::signal(number, on_crash);
  return true;
}

}  // namespace

struct Machine::Fiber {
  static void live(context::transfer_t from) noexcept {
    Machine& machine = active();
    machine.previous_->context = from.fctx;
    SimulatedThread& self = machine.current();
    self.entry(self.argument);
    if (self.id == 0) machine.switch_to(machine.caller_);
    machine.step(Access());
    std::erase(machine.living_, &self);
    machine.wake(ThreadWait::thread, &self);
    machine.wait(ThreadWait::forever, nullptr);
  }
};

Machine::Machine(ThreadStrategy& strategy, std::uint64_t seed, std::uint64_t step_limit)
    : strategy_(strategy), random_(seed), step_limit_(step_limit) {}

Machine::~Machine() {
  for (const SimulatedThread& each : threads_) {
    if (each.own_stack.slab) detail::Stacks::give_back(each.own_stack);
  }
}

std::optional<Violation> Machine::run(detail::FunctionRef<void()> program) {
  std::exception_ptr error;
  auto guarded = [&] {
    try {
      program();
    } catch (...) {
      error = std::current_exception();
    }
  };
  start([](void* erased) { (*static_cast<decltype(guarded)*>(erased))(); }, &guarded, {});
  [[maybe_unused]] static const bool catching = catch_crashes();
  active_ = this;
  const std::terminate_handler usual = std::set_terminate(on_terminate);
  switch_to(threads_.front());
  std::set_terminate(usual);
  active_ = nullptr;
  if (error) std::rethrow_exception(error);
  if (!violation_ && living_.size() > 1)
    return Violation{Verdict::hang, std::string(ends), "a thread outlived the run"};
  return std::move(violation_);
}

void Machine::fail(Violation violation) {
  violation_ = std::move(violation);
  switch_to(caller_);
  std::unreachable();
}

void Machine::step(Access access) {
  await_pick(access);
  if (access.writes) stores_.drain(current_->id);
}

void Machine::await_pick(Access access) {
  current_->next = access;
  move_on();
  if (spinners_ > 0 && access.writes && access.object != Access::system) wake(ThreadWait::progress, nullptr);
}

void Machine::step(const Identity& object, Touch touch) {
  const auto number = static_cast<std::uint32_t>(object.number() - identities_before_ + Access::clock);
  const Access access{object.number() > identities_before_ ? number : Access::clock, touch != Touch::load};
  touch == Touch::weak_store ? await_pick(access) : step(access);
  if (object.number() == 0 || object.number() > Identity::latest) {
    fail({Verdict::illegal, "nothing is used after it is destroyed", "an atomic or a lock was used after its end"});
  }
}

void Machine::wait(ThreadWait what, const void* awaited, Instant deadline) {
  if (deadline <= now_) return;
  stores_.drain(current_->id);
  current_->waits = what;
  current_->awaited = awaited;
  current_->deadline = deadline;
  if (what == ThreadWait::progress) ++spinners_;
  options_are_stale_ = true;
  move_on();
}

void Machine::wake(ThreadWait what, const void* awaited, std::size_t most) {
  for (SimulatedThread* each : living_) {
    if (each->waits != what || each->awaited != awaited) continue;
    release(*each);
    if (--most == 0) return;
  }
}

void Machine::release(SimulatedThread& waiter) {
  if (std::exchange(waiter.waits, ThreadWait::nothing) == ThreadWait::progress) --spinners_;
  waiter.deadline = Instant::max();
  options_are_stale_ = true;
}

ThreadId Machine::start(void (*entry)(void*), void* argument, std::span<std::byte> stack) {
  SimulatedThread made{static_cast<ThreadId>(threads_.size()), entry, argument};
  if (stack.empty()) {
    made.own_stack = detail::Stacks({.stack_size = thread_stack_size}, 0).take(thread_stack_size);
    stack = made.own_stack.memory;
  }
  made.context = context::make_fcontext(stack.data() + stack.size(), stack.size(), Fiber::live);
  living_.push_back(&threads_.emplace_back(made));
  options_are_stale_ = true;
  return made.id;
}

void Machine::join(ThreadId other) {
  if (threads_[other].waits != ThreadWait::forever) wait(ThreadWait::thread, &threads_[other]);
}

void Machine::interrupt(detail::FunctionRef<void()> handler) {
  SimulatedThread& victim = *previous_;
  if (victim.waits == ThreadWait::forever || victim.interrupted) return handler();
  const PerThread own = std::exchange(current_->locals, victim.locals);
  stores_.drain(victim.id);
  victim.interrupted = options_are_stale_ = true;
  handler();
  stores_.drain(current_->id);
  victim.interrupted = false;
  options_are_stale_ = true;
  current_->locals = own;
}

void Machine::move_on() {
  if (++steps_ > step_limit_) {
    fail({Verdict::hang, std::string(ends), "it was still going after " + std::to_string(step_limit_) + " steps"});
  }
  set_clock(now_ + strategy_.tick());
  stores_.commit_due(steps_);
  if (options_are_stale_) list_options();
  while (options_.empty()) await_clock();

  const bool can_go_on = options_.front().thread == current_->id;
  if (can_go_on) options_.front().next = current_->next;
  const ThreadOption chosen = options_[strategy_.pick({options_, can_go_on})];
  if (chosen.asleep) set_clock(earliest_deadline_);
  if (chosen.thread != current_->id) switch_to(threads_[chosen.thread]);
}

void Machine::list_options() {
  options_.clear();
  const SimulatedThread* earliest = nullptr;
  for (const SimulatedThread* each : living_) {
    if (each->interrupted) continue;
    if (each->waits == ThreadWait::nothing) {
      options_.insert(each == current_ ? options_.begin() : options_.end(), {each->id, each->next});
    } else if (!earliest || each->deadline < earliest->deadline) {
      earliest = each;
    }
  }
  earliest_deadline_ = earliest ? earliest->deadline : Instant::max();
  if (!options_.empty() && earliest_deadline_ - now_ <= longest_hold_up) {
    options_.push_back({earliest->id, earliest->next, true});
  }
  options_are_stale_ = false;
}

void Machine::await_clock() {
  if (on_standstill) on_standstill();
  if (earliest_deadline_ == Instant::max()) {
    fail({Verdict::hang, std::string(ends), "every thread waits for another, and the runtime has not noticed"});
  }
  set_clock(earliest_deadline_);
  list_options();
}

void Machine::set_clock(Instant time) {
  now_ = std::max(now_, time);
  if (now_ < earliest_deadline_) return;
  for (SimulatedThread* each : living_) {
    if (each->deadline <= now_) release(*each);
  }
}

void Machine::switch_to(SimulatedThread& next) {
  previous_ = std::exchange(current_, &next);
  previous_->exceptions = std::exchange(*real_thread_.exceptions, next.exceptions);
  options_are_stale_ = true;
  void* const left = context::jump_fcontext(next.context, nullptr).fctx;
  previous_->context = left;
}

}  // namespace twinrun::internals
