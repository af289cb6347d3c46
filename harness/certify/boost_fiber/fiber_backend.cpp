#include "fiber_backend.hpp"

#include <boost/fiber/operations.hpp>

#include <tuple>
#include <utility>

#include "fiber_pool.hpp"

namespace twinrun::fibers {
namespace {

constexpr unsigned has_ended = 4;

unsigned bit_for(Signal signal) { return 1U << std::to_underlying(signal); }

}  // namespace

void FiberBackend::run(Schedulable& first) {
  start(first);
  while (true) {
    timers_.fire_due(now());
    Poller* descriptors = poller_.get();
    if (descriptors != nullptr) descriptors->dispatch();
    read_news();
    if (living_ == 0) return;
    // The count comes first, since a Waker may send its news and then drop its hold.
    if (active_ == 0 && timers_.empty() && with_news_ == nullptr) {
      run_.stuck();
    } else {
      supervisor_.sleep(timers_.earliest(), descriptors);
    }
  }
}

void FiberBackend::start(Schedulable& task) {
  auto carrier = std::make_unique<Carrier>();
  task.carrier = carrier.get();
  const auto life = [self = shared_from_this(), &task, own = carrier.get()](const Stack& stack) {
    set_current_task(&task);
    run_task(task, stack);
    announce_end(task);
    set_current_task(nullptr);
    release(task);
    self->tell_supervisor(*own, has_ended);
  };
  ++living_, count_in();
  try {
    FiberPool::of_process().launch(task, life);
  } catch (...) {
    --living_, count_out();
    throw;
  }
  std::ignore = carrier.release();
}

Mailbox& FiberBackend::mailbox_of(const Schedulable& task, Signal signal) {
  return static_cast<Carrier*>(task.carrier)->mailboxes.at(std::to_underlying(signal));
}

void FiberBackend::park(Schedulable& self, Signal signal) {
  const SwitchedOut switched_out;
  mailbox_of(self, signal).await([this] { count_out(); });
}

void FiberBackend::wake(Mailbox& mailbox) noexcept {
  mailbox.send([this] { count_in(); });
}

void FiberBackend::trigger(Schedulable& task, Signal signal) noexcept {
  tell_supervisor(*static_cast<Carrier*>(task.carrier), bit_for(signal));
}

void FiberBackend::tell_supervisor(Carrier& carrier, unsigned news) noexcept {
  if (carrier.news.fetch_or(news) != 0) return;
  Carrier* latest = with_news_;
  do {
    carrier.next = latest;
  } while (!with_news_.compare_exchange_weak(latest, &carrier));
  supervisor_.notify();
}

void FiberBackend::read_news() {
  for (Carrier* next = with_news_.exchange(nullptr); next != nullptr;) {
    Carrier* carrier = std::exchange(next, next->next);
    const unsigned news = carrier->news.exchange(0);
    for (const Signal signal : {Signal::wake, Signal::resume}) {
      if ((news & bit_for(signal)) != 0) wake(carrier->mailboxes.at(std::to_underlying(signal)));
    }
    if ((news & has_ended) == 0) continue;
    delete carrier;
    --living_, count_out();
  }
}

void FiberBackend::yield(Schedulable& self, TurnEnd /*why*/) {
  const SwitchedOut switched_out;
  boost::this_fiber::yield();
  self.begin_turn(full_budget);
}

void FiberBackend::arm(Timer& timer) {
  if (timers_.add(timer)) supervisor_.notify();
}

void FiberBackend::count_out() noexcept {
  if (--active_ == 0) supervisor_.notify();
}

Poller& FiberBackend::poller() {
  if (poller_.make()) supervisor_.notify();
  return *poller_.get();
}

}  // namespace twinrun::fibers
