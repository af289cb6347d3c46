// An unlock frees the mutex and wakes one waiter, which then competes with newcomers: handing it over every time would
// force a task switch for each lock. A waiter that has lost a few times is handed the mutex instead.
//
// In seeded mode nobody queues. A lock is a step that can be taken once the mutex is free, in any order.
#include <mutex>

#include <twinrun/core/call.hpp>
#include <twinrun/mutex.hpp>

namespace twinrun {

using detail::Call;
using detail::CallKind;
using detail::TaskRecord;
using trace::Op;
using trace::Status;

struct detail::MutexWaiter : Waiter {
  using Waiter::Waiter;
  std::size_t losses = 0;  ///< How often it was woken, and a newcomer took the mutex first.
};

namespace {

constexpr std::uint64_t tasks_wait = 1;
std::size_t losses_before_handover() { return detail::second_build::sized(4, 1); }

}  // namespace

bool RawMutex::held_by(const TaskRecord& task) const { return (word_.load() & ~tasks_wait) == owned_by(task); }
bool RawMutex::is_free() const { return word_.load() <= tasks_wait; }

void RawMutex::explain_waits_of(Call& call) const {
  call.exclusive_holder = [](const Object& object) { return static_cast<const RawMutex&>(object).word_.load() >> 1; };
}

bool RawMutex::try_take(const TaskRecord& task) {
  for (std::uint64_t word = 0; word <= tasks_wait;) {
    if (word_.compare_exchange_strong(word, word | owned_by(task))) return true;
  }
  return false;
}

[[gnu::noinline]] bool RawMutex::take_slowly(Call& call) {
  auto& waiter = detail::make_waiter<detail::MutexWaiter>(call.task);
  for (;; ++waiter.losses) {
    {
      const std::lock_guard held(lock_);
      word_.fetch_or(tasks_wait);
      if (try_take(call.task)) return true;
      call.open();
      waiter.losses == 0 ? waiters_.push_back(waiter) : waiters_.push_front(waiter);
    }
    const detail::Decision decision = call.park_in(waiters_, waiter, lock_);
    if (decision != detail::Decision::served) return call.conclude(decision);
    if (held_by(call.task) || try_take(call.task)) return true;
  }
}

void RawMutex::hand_on() {
  while (true) {
    std::uint64_t word = word_.load() & ~tasks_wait;
    if (word_.compare_exchange_strong(word, 0)) return;

    std::unique_lock held(lock_);
    const detail::MutexWaiter* next = serve_first(waiters_);
    if (!next) {
      // It is freed only after `lock_` is, since the next owner may destroy it.
      word_.fetch_and(~tasks_wait);
      continue;
    }
    TaskRecord& heir = *next->task;
    const bool more_wait = !waiters_.empty() && !planted(detail::Fault::mutex_forgets_waiters);
    word_.store((next->losses >= losses_before_handover() ? owned_by(heir) : 0) | (more_wait ? tasks_wait : 0));
    held.unlock();
    return wake(heir);
  }
}

[[gnu::flatten]] bool RawMutex::take_in_full(Location where) {
  Call call(Op::lock, this, where, CallKind::cancellable);
  explain_waits_of(call);
  if (!call.passes_check([&] { return is_free() || held_by(call.task); })) {
    call.record(Status::cancelled);
    return false;
  }
  if (!try_take(call.task)) {
    if (held_by(call.task)) call.misuse("this task already holds the mutex");
    if (!take_slowly(call)) return false;
  }
  call.record(Status::ok);
  return true;
}

bool RawMutex::try_lock(Location where) {
  Call call(Op::try_lock, this, where, CallKind::immediate);
  call.step();
  const bool taken = try_take(call.task);
  call.record(Status::ok, [&] { return taken ? "1" : "0"; });
  return taken;
}

void RawMutex::relock(Location where) {
  // Charged quietly, since a panic here would leave the guard without its lock.
  Call call(Op::relock, this, where, CallKind::quiet);
  call.kind = CallKind::blocking;
  explain_waits_of(call);
  call.step([&] { return is_free(); });
  if (!try_take(call.task)) take_slowly(call);
  call.record(Status::ok);
}

[[gnu::flatten]] void RawMutex::release_in_full(detail::Unlocker who, Location where) {
  TaskRecord* task = detail::current_task();
  if (!task) [[unlikely]] {
    return who == detail::Unlocker::destructor ? hand_on() : detail::throw_outside_task();
  }
  Call call(*task, Op::unlock, this, where, CallKind::quiet);
  call.step();
  if (!held_by(*task)) {
    if (call.unlock_misused(who, "unlock of a mutex that this task does not hold")) hand_on();
    return;
  }
  hand_on();
  call.record(Status::ok);
}

}  // namespace twinrun
