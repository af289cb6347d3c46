#include <array>
#include <mutex>

#include <twinrun/condvar.hpp>
#include <twinrun/core/call.hpp>

namespace twinrun {

Result<> Condvar::wait(RawMutex& mutex, Location where) {
  using namespace detail;
  Call call(Op::wait, this, where, CallKind::cancellable, 2);
  const std::array<const Object*, 1> also{&mutex};
  call.more = also;
  if (!call.passes_check()) return call.refuse();
  if (!mutex.held_by(call.task)) call.misuse("wait with a mutex that this task does not hold");

  Waiter& waiter = make_waiter(call.task);
  {
    // Both happen under one lock, so that a notifier sees either neither or both.
    const std::lock_guard held(lock_);
    call.open();
    waiters_.push_back(waiter);
    mutex.hand_on();
  }
  call.record(Status::blocked);
  call.more = {};
  Decision decision = call.park_in(waiters_, waiter, lock_);
  if (planted(Fault::notification_lost_on_cancel) && interrupted(call.task)) decision = Decision::cancelled;
  const Result<> result = call.finish(decision);
  mutex.relock(where);
  return result;
}

void Condvar::notify(bool all, Location where) {
  using namespace detail;
  Call call(all ? Op::notify_all : Op::notify_one, this, where, CallKind::quiet);
  call.step();
  call.record(Status::ok);
  WaitQueue served;
  {
    const std::lock_guard held(lock_);
    if (all) {
      serve_all(waiters_, served);
    } else if (Waiter* first = serve_first(waiters_)) {
      served.push_back(*first);
    }
  }
  wake_all(served);
}

}  // namespace twinrun
