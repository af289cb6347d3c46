#include <mutex>

#include <twinrun/core/call.hpp>
#include <twinrun/rwlock.hpp>

#include "../core/task_extras.hpp"

namespace twinrun {
namespace detail {

struct RwLockWaiter : Waiter {
  RwLockWaiter(TaskRecord& waiting, bool reads) : Waiter(waiting), shared(reads) {}
  bool shared;
};

namespace {

bool forget_read(TaskRecord& task, const Object& lock) {
  auto& locks = task.own.extra().read_locks;
  const auto found = locks.find(&lock);
  if (found == locks.end()) return false;
  if (--found->second == 0) locks.erase(found);
  return true;
}

}  // namespace
}  // namespace detail

void RawRwLock::occupy(bool shared, const detail::TaskRecord& task) {
  if (shared) {
    ++readers_;
  } else {
    writer_ = task.serial;
  }
}

/// Serves waiters from the front for as long as there is room, then unlocks and wakes them.
void RawRwLock::admit(std::unique_lock<detail::sync::Lock>& held) {
  detail::WaitQueue admitted;
  while (!waiters_.empty() && has_room(waiters_.front()->shared)) {
    if (detail::RwLockWaiter* waiter = serve_front(waiters_)) {
      occupy(waiter->shared, *waiter->task);
      admitted.push_back(*waiter);
    }
  }
  held.unlock();
  wake_all(admitted);
}

Result<> RawRwLock::acquire(bool shared, Location where) {
  using namespace detail;
  Call call(shared ? Op::read_lock : Op::lock, this, where, CallKind::cancellable);
  call.exclusive_holder = [](const Object& object) {
    const auto& self = static_cast<const RawRwLock&>(object);
    const std::lock_guard held(self.lock_);
    return self.writer_;
  };
  if (!call.passes_check()) return call.refuse();

  std::unique_lock held(lock_);
  if (writer_ == call.task.serial) call.misuse("this task already holds the read-write lock exclusively");
  if ((waiters_.empty() || planted(Fault::reader_jumps_queue)) && has_room(shared)) {
    occupy(shared, call.task);
    held.unlock();
  } else {
    call.record(Status::blocked);
    auto& waiter = make_waiter<RwLockWaiter>(call.task, shared);
    const Decision decision = call.wait_in(waiters_, waiter, held);
    if (decision != Decision::served) {
      held.lock();
      admit(held);
    }
    if (!call.conclude(decision)) return std::unexpected(Error::cancelled);
  }
  if (shared) ++call.task.own.extra().read_locks[this];
  call.record(Status::ok);
  return {};
}

void RawRwLock::vacate(bool shared, detail::Unlocker who, Location where) {
  using namespace detail;
  std::unique_lock held(lock_, std::defer_lock);
  if (current_task() || who == Unlocker::call) {
    Call call(shared ? Op::read_unlock : Op::unlock, this, where, CallKind::quiet);
    call.step();
    held.lock();
    if (shared ? forget_read(call.task, *this) : writer_ == call.task.serial) {
      call.record(Status::ok);
    } else if (!call.unlock_misused(who, "unlock of a read-write lock that this task does not hold")) {
      return;
    }
  } else {
    held.lock();
  }
  if (shared) {
    --readers_;
  } else {
    writer_ = 0;
  }
  admit(held);
}

}  // namespace twinrun
