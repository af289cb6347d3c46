#include "ready_queues.hpp"

#include <algorithm>
#include <bit>

#include "idling.hpp"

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
  arrival == Arrival::woken ? hold(task, State::ready) : append(task, static_cast<unsigned>(task.level));
}

void ReadyQueues::wake(Coroutine& task) {
  hold(task, State::waiting);
  probe(Milestone::queued, task, domain_);
}

void ReadyQueues::append(Coroutine& task, unsigned level) {
  RingDeque& ring = lanes_[level].ring;
  if (ring.size() == RingDeque::capacity()) [[unlikely]]
    spill(level);
  set_own_levels(own_levels() | 1U << level);
  ring.push(task);
}

void ReadyQueues::hold(Coroutine& task, State from) {
  const auto level = static_cast<unsigned>(task.level);
  Lane& lane = lanes_[level];
  if (lane.next.load()) put_off_next(level);
  set_own_levels(own_levels() | 1U << level);
  lane.next.store(&task, sync::fenced_by_next_update);
  task.state.hold(from, owner_);
}

Coroutine* ReadyQueues::claim_next(Lane& lane, State to) {
  Coroutine* task = lane.next.load();
  lane.next.store(nullptr, std::memory_order_relaxed);  // Whoever misses this only looks at a task in vain.
  return task->state.claim(owner_, to) ? task : nullptr;
}

[[gnu::noinline]] void ReadyQueues::put_off_next(unsigned level) {
  Coroutine* task = claim_next(lanes_[level], State::ready);
  if (!task) return;
  append(*task, level);
  Idling::offer_work(domain_);  // For a moment it was in neither place.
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

ReadyQueues::Taken ReadyQueues::take() {
  const unsigned favoured = favoured_in(++turn_);
  for (unsigned levels = own_levels() | domain_.spilled_levels.load(); levels != 0;) {
    const auto level = static_cast<unsigned>(std::countr_zero((levels & favoured) != 0 ? favoured : levels));
    if (const Taken taken = take_from(level); taken.task) return taken;
    levels &= ~(1U << level);
    set_own_levels(own_levels() & ~(1U << level));
  }
  return {};
}

ReadyQueues::Taken ReadyQueues::take_from(unsigned level) {
  Lane& lane = lanes_[level];
  const bool may_jump = lane.jumps++ < most_jumps() || planted(Fault::unbounded_run_next);
  if (lane.next.load()) {
    if (!may_jump) {
      put_off_next(level);
    } else if (Coroutine* task = claim_next(lane, State::running)) {
      return {task, true};
    }
  } else if (may_jump && lane.ring.size() > crowd() && !lane.ring.peek_newest().state.has_run()) {
    if (Coroutine* task = lane.ring.take_newest()) return {task};
  }
  lane.jumps = 0;
  SharedQueue& shared = domain_.shared[level];
  lane.shared_first = !lane.shared_first;
  if (Coroutine* task = lane.shared_first ? shared.take() : nullptr) return {task};
  if (Coroutine* task = lane.ring.take_oldest()) return {task};
  return {shared.take()};
}

Coroutine* ReadyQueues::steal_from(ReadyQueues& victim) {
  for (unsigned level = 0; level < level_count; ++level) {
    Lane& theirs = victim.lanes_[level];
    if (Coroutine* first = theirs.ring.take_oldest()) {
      for (std::int64_t more = std::min(theirs.ring.size(), RingDeque::capacity()) / 2; more > 0; --more) {
        if (Coroutine* task = theirs.ring.take_oldest()) append(*task, level);
      }
      return first;
    }
    if (Coroutine* next = theirs.next.load(); next && next->state.claim(victim.owner_, State::ready)) return next;
  }
  return nullptr;
}

bool ReadyQueues::empty() const {
  return std::ranges::none_of(lanes_, [this](const Lane& lane) {
    const Coroutine* next = lane.next.load();
    return (next && next->state.is_held_by(owner_)) || lane.ring.size() > 0;
  });
}

}  // namespace twinrun::p2
