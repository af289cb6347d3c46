#include <exception>

#include <twinrun/backend/random.hpp>
#include <twinrun/core/call.hpp>
#include <twinrun/core/cleanup.hpp>
#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/core/host_life.hpp>
#include <twinrun/foreign_callback.hpp>
#include <twinrun/seeded/controller.hpp>

#include "task_extras.hpp"

namespace twinrun::detail {
namespace {

void deliver_panics(TaskRecord& task, std::uintptr_t frame) {
  if (task.own.extras && task.own.extras->deferred_panic) {
    task.stack_alarm = task.own.stack_limit;
    throw Panic(std::exchange(task.own.extras->deferred_panic, nullptr));
  }
  if (frame < task.own.stack_limit) {
    throw Panic("task " + label_of(task) + " is past its stack limit of " + std::to_string(task.stack_size) + " bytes");
  }
}

void park_showing(const Call& call, Signal signal) {
  TaskRecord& task = call.task;
  task.own.blocked = &call;
  task.backend->park(task, signal);
  task.own.blocked = nullptr;
}

[[gnu::noinline]] void park_apart(const Call& call, Signal signal) {
  end_frames(call, {}, [signal](const Call& copy, Condition) { park_showing(copy, signal); });
}

[[gnu::noinline]] bool stand_apart(const Call& call, Condition condition) {
  bool has_entered = false;
  end_frames(call, condition,
             [&](const Call& copy, Condition ask) { has_entered = copy.task.controller->stand_before(copy, ask); });
  return has_entered;
}

}  // namespace

[[gnu::noinline]] void throw_outside_task() {
  throw Panic("this thread is no twinrun task: it may use a Waker, and nothing else");
}
[[gnu::noinline]] void throw_blocking_in_callback() {
  throw Panic("an operation that can block was called inside a foreign callback");
}

[[gnu::noinline]] void attend(TaskRecord& task, std::uintptr_t frame) {
  // During unwinding the caller is a destructor, and a second exception would end the process.
  if (frame < task.stack_alarm && std::uncaught_exceptions() == 0) deliver_panics(task, frame);
  if (task.budget > 0) return;
  if (task.foreign_callbacks != 0) {
    task.budget = 0;
    return;
  }
  task.backend->yield(task, TurnEnd::budget_spent);
  if (task.run->over()) count_turn_after_verdict(task);
}

std::size_t draw(TaskRecord& task, std::size_t bound) {
  if (task.own.draws == 0) {
    task.own.draws = task.controller ? task.controller->seed_for(task) : scramble(sync::entropy(task.serial));
  }
  return Random(++task.own.draws).below(bound);
}

[[gnu::noinline]] bool Call::stand(Condition condition) {
  const bool has_entered = task.has_compact_stack && condition ? stand_apart(*this, condition)
                                                               : task.controller->stand_before(*this, condition);
  if (!is_dying(task)) [[likely]]
    return has_entered;
  interrupt_step(*this, condition);
  return false;
}

void Call::park_for(Signal signal) {
  if (task.has_compact_stack && task.controller) [[unlikely]]
    return park_apart(*this, signal);
  park_showing(*this, signal);
}

Decision Call::park() {
  // The word was opened before this load, and a canceller sets the flag before it looks at the word. So one of the two
  // sees the other.
  if (kind == CallKind::cancellable && !task.controller && CancelTree::is_cancelled(*task.context) &&
      !planted(Fault::cancel_before_waiter) && decide(task, Decision::cancelled)) {
    return Decision::cancelled;
  }
  park_for(Signal::wake);
  return static_cast<Decision>(task.wait.load());
}

Decision Call::wait_in(WaitQueue& queue, Waiter& waiter, std::unique_lock<sync::Lock>& held) {
  open();
  queue.push_back(waiter);
  held.unlock();
  return park_in(queue, waiter, *held.mutex());
}

Decision Call::park_in(WaitQueue& queue, Waiter& waiter, sync::Lock& lock) {
  const Decision decision = park();
  if (decision != Decision::served) {
    const std::lock_guard held(lock);
    if (queue.contains(waiter)) queue.remove(waiter);
  }
  return decision;
}

[[gnu::noinline]] bool Call::conclude_unserved(Decision decision) {
  if (decision == Decision::unwound) unwind(task);
  unwind_if_dying(task);
  if (decision == Decision::timed_out) {
    op = Op::wake;
    return true;
  }
  interrupted(task);
  op = Op::give_up;
  record(Status::cancelled);
  return false;
}

[[gnu::noinline]] void Call::write_event(Status status) const { write_event(status, {}, {}); }

[[gnu::noinline]] void Call::write_event(Status status, std::string value, std::optional<std::uint64_t> choice) const {
  task.controller->record(*this, status, std::move(value), choice);
}

void Call::misuse(const char* what) const {
  record(Status::panicked);
  throw Panic(what);
}

bool Call::unlock_misused(Unlocker who, const char* what) const {
  // A task that is unwound out of a condition wait has a guard but not the lock.
  if (task.run->over() || is_dying(task)) return false;
  if (who == Unlocker::call) misuse(what);
  record(Status::panicked);
  task.own.extra().deferred_panic = what;
  task.stack_alarm = UINTPTR_MAX;
  return true;
}

}  // namespace twinrun::detail

twinrun::ForeignCallback::ForeignCallback() noexcept : task_(detail::current_task()) {
  if (task_) ++task_->foreign_callbacks;
}

twinrun::ForeignCallback::~ForeignCallback() {
  if (task_) --task_->foreign_callbacks;
}
