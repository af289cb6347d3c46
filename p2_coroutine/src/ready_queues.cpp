#include "ready_queues.hpp"

#include <algorithm>

namespace twinrun::p2 {
namespace {

constexpr std::int64_t crowd = sync::tiny ? 2 : 48;

/// The level that goes first in this turn. Of every 16, normal has 4, low 2 and the background 1.
Level favoured_in(unsigned turn) {
  if (turn % 2 == 1 || turn % ReadyQueues::level_period == 8) return Level::high;
  if (turn % 4 == 2) return Level::normal;
  return turn % 8 == 4 || planted(Fault::background_unserved) ? Level::low : Level::background;
}

}  // namespace

void ReadyQueues::push(Coroutine& task, Arrival arrival) {
  const auto level = static_cast<unsigned>(task.level);
  Lane& lane = lanes_[level];
  if (lane.ring.size() == RingDeque::capacity) [[unlikely]]
    spill(level);
  lane.newest_was_woken.store(arrival == Arrival::woken, std::memory_order_relaxed);
  lane.ring.push(task);
}

/// Moves the older half of a full ring to the shared queue. They never come back, so nothing is put off twice.
[[gnu::noinline]] void ReadyQueues::spill(unsigned level) {
  RingDeque& ring = lanes_[level].ring;
  Coroutine* first = ring.take_oldest();
  if (!first) return;
  Coroutine* last = first;
  while (ring.size() > RingDeque::capacity / 2) {
    if (Coroutine* task = ring.take_oldest()) last = last->next = task;
  }
  last->next = nullptr;
  domain_.shared[level].append(*first, *last);
}

Coroutine* ReadyQueues::take() {
  const auto favoured = static_cast<unsigned>(favoured_in(++turn_));
  const auto has_any = [this](unsigned level) {
    return lanes_[level].ring.size() > 0 || !domain_.shared[level].empty();
  };
  if (Coroutine* task = has_any(favoured) ? take_from(favoured) : nullptr) return task;
  for (unsigned level = 0; level < level_count; ++level) {
    if (Coroutine* task = has_any(level) ? take_from(level) : nullptr) return task;
  }
  return nullptr;
}

Coroutine* ReadyQueues::take_from(unsigned level) {
  Lane& lane = lanes_[level];
  const bool woken = lane.newest_was_woken.load(std::memory_order_relaxed);
  lane.newest_was_woken.store(false, std::memory_order_relaxed);
  const bool may_jump = woken || (lane.ring.size() > crowd && !lane.ring.peek_newest().state.has_run());
  if (may_jump && (lane.jumps < most_jumps || planted(Fault::unbounded_run_next))) {
    ++lane.jumps;
    if (Coroutine* task = lane.ring.take_newest()) return task;
  }
  lane.jumps = 0;
  SharedQueue& shared = domain_.shared[level];
  lane.shared_first = !lane.shared_first;
  if (Coroutine* task = lane.shared_first ? shared.take() : nullptr) return task;
  if (Coroutine* task = lane.ring.take_oldest()) return task;
  return shared.take();
}

Coroutine* ReadyQueues::steal_from(ReadyQueues& victim) {
  for (unsigned level = 0; level < level_count; ++level) {
    RingDeque& theirs = victim.lanes_[level].ring;
    Coroutine* first = theirs.take_oldest();
    if (!first) continue;
    for (std::int64_t more = std::min(theirs.size(), RingDeque::capacity) / 2; more > 0; --more) {
      if (Coroutine* task = theirs.take_oldest()) lanes_[level].ring.push(*task);
    }
    return first;
  }
  return nullptr;
}

bool ReadyQueues::empty() const {
  return std::ranges::none_of(lanes_, [](const Lane& lane) { return lane.ring.size() > 0; });
}

}  // namespace twinrun::p2
