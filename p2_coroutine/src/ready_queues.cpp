#include "ready_queues.hpp"

#include <algorithm>
#include <bit>

namespace twinrun::p2 {
namespace {

std::int64_t crowd() { return second_build::sized(48, 2); }
unsigned most_jumps() { return second_build::sized(32, 2); }

/// The level that goes first in each turn of a period. Of every 16, normal has 4, low 2 and the background 1.
constexpr auto favoured_by_turn = [] {
  using enum Level;
  return std::array<Level, ReadyQueues::level_period>{background, high, normal, high, low, high, normal, high,
                                                      high,       high, normal, high, low, high, normal, high};
}();

/// As a bit.
unsigned favoured_in(unsigned turn) {
  Level level = favoured_by_turn[turn % ReadyQueues::level_period];
  if (planted(Fault::background_unserved) && level == Level::background) level = Level::low;
  return 1U << static_cast<unsigned>(level);
}

}  // namespace

void ReadyQueues::push(Coroutine& task, Arrival arrival) {
  const auto level = static_cast<unsigned>(task.level);
  Lane& lane = lanes_[level];
  if (lane.ring.size() == RingDeque::capacity()) [[unlikely]]
    spill(level);
  lane.newest_was_woken.store(arrival == Arrival::woken, std::memory_order_relaxed);
  set_own_levels(own_levels() | 1U << level);
  lane.ring.push(task);
}

/// Moves the older half of a full ring to the shared queue. They never come back, so nothing is put off twice.
[[gnu::noinline]] void ReadyQueues::spill(unsigned level) {
  RingDeque& ring = lanes_[level].ring;
  Coroutine* first = ring.take_oldest();
  if (!first) return;
  Coroutine* last = first;
  while (ring.size() > RingDeque::capacity() / 2) {
    if (Coroutine* task = ring.take_oldest()) last = last->next = task;
  }
  last->next = nullptr;
  domain_.spilled_levels.fetch_or(1U << level);
  domain_.shared[level].append(*first, *last);
}

Coroutine* ReadyQueues::take() {
  const unsigned favoured = favoured_in(++turn_);
  for (unsigned levels = own_levels() | domain_.spilled_levels.load(); levels != 0;) {
    const auto level = static_cast<unsigned>(std::countr_zero((levels & favoured) != 0 ? favoured : levels));
    if (Coroutine* task = take_from(level)) return task;
    levels &= ~(1U << level);
    set_own_levels(own_levels() & ~(1U << level));
  }
  return nullptr;
}

Coroutine* ReadyQueues::take_from(unsigned level) {
  Lane& lane = lanes_[level];
  const bool woken = lane.newest_was_woken.load(std::memory_order_relaxed);
  lane.newest_was_woken.store(false, std::memory_order_relaxed);
  const bool may_jump = woken || (lane.ring.size() > crowd() && !lane.ring.peek_newest().state.has_run());
  if (may_jump && (lane.jumps < most_jumps() || planted(Fault::unbounded_run_next))) {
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
    set_own_levels(own_levels() | 1U << level);
    for (std::int64_t more = std::min(theirs.size(), RingDeque::capacity()) / 2; more > 0; --more) {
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
