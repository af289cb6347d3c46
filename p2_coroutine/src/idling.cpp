#include "idling.hpp"

#include <algorithm>
#include <mutex>
#include <tuple>

#include "worker.hpp"

namespace twinrun::p2 {

bool Domain::has_work() const {
  // The rings come first, as a spill moves tasks from there to the shared queues.
  return std::ranges::any_of(workers, [](const Worker* worker) { return !worker->queues().empty(); }) ||
         !std::ranges::all_of(shared, &SharedQueue::empty) || !triggers.empty();
}

/// Turns a sleeper into a watcher at once, so that others need not rouse a second while this one gets up.
bool Idling::stir(Idler& idler, Domain& domain) noexcept {
  if (!idler.asleep.load() || !idler.asleep.exchange(false)) return false;
  domain.watchers.fetch_add(1);
  domain.sleepers.fetch_sub(1);
  return true;
}

[[gnu::noinline]] bool Idling::rouse(Domain& domain) noexcept {
  return domain.sleepers.load() > 0 && std::ranges::any_of(domain.workers, [&](Worker* worker) {
           if (!stir(worker->idler(), domain)) return false;
           worker->idler().wake_up.notify();
           return true;
         });
}

void Idling::alert(Domain& domain) noexcept {
  if (rouse(domain)) return;
  for (Worker* worker : domain.workers) {
    if (worker->idler().resting.load()) return worker->idler().wake_up.notify();
  }
}

void Idling::alert_keeper(sync::Instant deadline) noexcept {
  Idler* keeper = keeper_.load();
  if (!keeper) return appoint_keeper();
  if (deadline < keeper_deadline_.load() && !planted(Fault::keeper_not_alerted)) keeper->wake_up.notify();
}

/// A watcher will do, since it either rests, and becomes the keeper, or finds work and comes here again.
void Idling::appoint_keeper() noexcept {
  if (std::ranges::none_of(domains_, [](const Domain& domain) { return domain.watchers.load() > 0; })) {
    std::ignore = std::ranges::any_of(domains_, rouse);
  }
}

sync::Instant Idling::stacks_due() const {
  return std::min(sweeps_.due(), compactor_ ? compactor_->due() : sync::Instant::max());
}

void Idling::stop_watching(Domain& domain) {
  // Those who added work meanwhile counted on this watcher.
  domain.watchers.fetch_sub(1);
  if (domain.sleepers.load() > 0 && domain.has_work()) offer_work(domain);
  if (!keeper_.load() && (poller_.get() || !timers_.empty() || stacks_due() != sync::Instant::max())) appoint_keeper();
}

Idling::Rest Idling::rest(Idler& idler, Domain& domain, sync::Instant until) {
  const bool sleeps = until == sync::Instant::max();
  idler.resting.store(true);
  if (sleeps) {
    domain.sleepers.fetch_add(1);
    idler.asleep.store(true);
    domain.watchers.fetch_sub(1);
  }

  Rest result = Rest::look_again;
  const bool work_waits = sleeps ? domain.has_work() : !domain.triggers.empty();
  if ((work_waits && !planted(Fault::lost_worker_wake_up)) || finished()) {
    // It came between the last look and the announcement.
  } else if (is_last_of_stuck()) {
    result = Rest::all_stuck;
  } else {
    sleep_until_notified(idler, until);
    const std::lock_guard held(awake_lock_);
    ++awake_;
  }

  stir(idler, domain);
  idler.resting.store(false);
  return result;
}

bool Idling::is_last_of_stuck() {
  const std::lock_guard held(awake_lock_);
  // The holds are read before the queues, as a Waker may add its task and then let go.
  if (awake_ == 1 && !has_holds() && timers_.empty() && std::ranges::none_of(domains_, &Domain::has_work) &&
      !finished()) {
    return true;
  }
  --awake_;
  return false;
}

void Idling::sleep_until_notified(Idler& idler, sync::Instant until) {
  Idler* vacant = nullptr;
  if (!keeper_.compare_exchange_strong(vacant, &idler)) return idler.wake_up.sleep(until);
  // Until the deadline is published it reads as "never", so whoever arms a timer meanwhile notifies.
  const sync::Instant deadline = std::min({until, timers_.earliest(), stacks_due()});
  keeper_deadline_.store(deadline);
  idler.wake_up.sleep(deadline, poller_.get());
  keeper_deadline_.store(sync::Instant::max());
  keeper_.store(nullptr);
}

bool Idling::has_holds() const {
  std::ptrdiff_t holds = outside_holds_.load();
  for (const Domain& domain : domains_) {
    for (Worker* worker : domain.workers) holds += worker->idler().holds.load();
  }
  return holds > 0;
}

void Idling::drop_hold(Idler* idler) noexcept {
  (idler ? idler->holds : outside_holds_).fetch_sub(1);
  // If all are resting, one must look again and find the deadlock. A worker will look by itself.
  if (!idler && !has_holds()) std::ranges::for_each(domains_, alert);
}

void Idling::finish() noexcept {
  finished_.store(true);
  notify_all();
}

void Idling::notify_all() noexcept {
  for (const Domain& domain : domains_) {
    for (Worker* worker : domain.workers) worker->idler().wake_up.notify();
  }
}

}  // namespace twinrun::p2
