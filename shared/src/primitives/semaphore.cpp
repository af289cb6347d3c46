#include <algorithm>
#include <mutex>

#include <twinrun/core/call.hpp>
#include <twinrun/semaphore.hpp>

namespace twinrun {

struct detail::SemaphoreWaiter : Waiter {
  SemaphoreWaiter(TaskRecord& waiting, std::size_t wanted) : Waiter(waiting), permits(wanted) {}
  std::size_t permits;
};

namespace {

auto count_text(std::size_t count) {
  return [count] { return count == 1 ? std::string() : std::to_string(count); };
}

}  // namespace

/// Serves waiters from the front for as long as the permits last, then unlocks and wakes them.
void Semaphore::admit(std::unique_lock<detail::sync::Lock>& held) {
  detail::WaitQueue admitted;
  while (!waiters_.empty() && waiters_.front()->permits <= permits_) {
    if (detail::SemaphoreWaiter* waiter = serve_front(waiters_)) {
      permits_ -= waiter->permits;
      admitted.push_back(*waiter);
    }
  }
  held.unlock();
  wake_all(admitted);
}

Result<> Semaphore::acquire(std::size_t count, Location where) {
  using namespace detail;
  Call call(Op::acquire, this, where, CallKind::cancellable);
  if (!call.passes_check()) return call.refuse();
  std::unique_lock held(lock_);
  if (waiters_.empty() && count <= permits_) {
    permits_ -= count;
    call.record(Status::ok, count_text(count));
    return {};
  }
  call.record(Status::blocked, count_text(count));
  auto& waiter = make_waiter<SemaphoreWaiter>(call.task, count);
  const Decision decision = call.wait_in(waiters_, waiter, held);
  if (decision != Decision::served) {
    held.lock();
    admit(held);
  }
  if (planted(Fault::permit_lost_on_cancel) && interrupted(call.task)) return call.finish(Decision::cancelled);
  return call.finish(decision);
}

void Semaphore::release(std::size_t count, Location where) {
  using namespace detail;
  Call call(Op::release, this, where, CallKind::quiet);
  call.step();
  call.record(Status::ok, count_text(count));
  std::unique_lock held(lock_);
  permits_ += std::min(count, SIZE_MAX - permits_);
  admit(held);
}

}  // namespace twinrun
