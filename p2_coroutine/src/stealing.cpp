// What a worker does when its own queues are empty.
#include <algorithm>

#include "scheduler.hpp"
#include "worker.hpp"

namespace twinrun::p2 {
namespace {

using namespace std::chrono_literals;

// Moving a task drags its cache lines along. If stolen work runs out sooner than this, the tasks are talking to each
// other and run faster together, so the thief dozes before it steals again.
constexpr std::chrono::nanoseconds worthwhile_steal = 20us;
// So are tasks that keep meeting at a lock, for however long. Each meeting takes this much off the time that it lasted.
constexpr std::chrono::nanoseconds cost_of_collision = 5us;
constexpr std::chrono::nanoseconds shortest_doze = 20us;
constexpr std::chrono::nanoseconds longest_doze = 320us;

}  // namespace

[[gnu::noinline]] ReadyQueues::Taken Worker::look_for_work() {
  Idling& idling = scheduler_.idling();
  Idling::begin_watching(domain_);
  bool may_steal = has_stealing_paid();
  if (may_steal) doze_ = shortest_doze;

  while (!idling.finished()) {
    tend_stacks();
    scheduler_.fire_timers();
    poll_while_idle();
    collect_triggers();
    ReadyQueues::Taken taken = queues_.take();
    if (!taken.task && may_steal) taken.task = steal();
    if (taken.task) {
      idling.stop_watching(domain_);
      return taken;
    }

    const bool keep_watching = neighbours_have_moved() && domain_.watchers.load() == 1;
    sync::Instant until = sync::Instant::max();
    if (keep_watching || !may_steal) {
      until = sync::now() + doze_;
      doze_ = std::min(2 * doze_, longest_doze);
    }
    if (idling.rest(idler_, domain_, until) == Idling::Rest::all_stuck) scheduler_.stuck();
    may_steal = true;
  }
  return {};
}

/// Its own descriptors come first, and it takes on a neighbour's tasks only if none of those is ready.
void Worker::poll_while_idle() {
  Poller* descriptors = scheduler_.descriptors();
  if (!descriptors) return;
  for (std::size_t ahead = 0; ahead < descriptors->set_count(); ++ahead) {
    if (descriptors->dispatch((index_ + ahead) % descriptors->set_count())) return;
  }
}

bool Worker::has_stealing_paid() const {
  const auto collisions = static_cast<std::int64_t>(sync::Lock::collisions() - collisions_at_steal_);
  return sync::now() - last_steal_ >= worthwhile_steal + collisions * cost_of_collision;
}

Coroutine* Worker::steal() {
  const std::vector<Worker*>& neighbours = domain_.workers;
  for (std::size_t tried = 0; tried < neighbours.size(); ++tried) {
    Worker& victim = *neighbours[++next_victim_ % neighbours.size()];
    if (&victim == this) continue;
    if (Coroutine* task = queues_.steal_from(victim.queues_)) {
      last_steal_ = sync::now();
      collisions_at_steal_ = sync::Lock::collisions();
      return task;
    }
  }
  return nullptr;
}

/// Busy neighbours are likely to make more tasks ready, and a watcher spares them the system call that rouses a
/// sleeper.
bool Worker::neighbours_have_moved() {
  std::uint64_t turns = 0;
  for (const Worker* neighbour : domain_.workers) {
    if (neighbour != this) turns += neighbour->turns_.load(std::memory_order_relaxed);
  }
  return std::exchange(neighbours_turns_, turns) != turns;
}

}  // namespace twinrun::p2
