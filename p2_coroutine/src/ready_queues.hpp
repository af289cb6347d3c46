#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "domain.hpp"
#include "ring_deque.hpp"

namespace twinrun::p2 {

/// One worker's ready tasks, and the rules for which runs next.
///
/// The most urgent level goes first, but every level has its own turns in each `level_period`. Within a level the
/// oldest task goes first, by turns from the ring and from the domain's shared queue. The newest may jump the queue, at
/// most 32 times in a row, in two cases:
///  - it was just woken, so what it was sent is still in the cache (the "run-next" task, which thieves can take);
///  - the ring is crowded and it has never run, so that a tree of spawns is walked depth first, on few stacks.
class ReadyQueues {
 public:
  static constexpr unsigned level_period = 16;

  enum class Arrival : bool { in_order, woken };

  explicit ReadyQueues(Domain& domain) : domain_(domain) {}

  /// For the only worker of a domain, before it starts.
  void keep_to_owner() {
    for (Lane& lane : lanes_) lane.ring.keep_to_owner();
  }

  void push(Coroutine& task, Arrival arrival);
  Coroutine* take();
  /// Moves half of the most urgent ring of `victim` here, and gives one of those tasks. This worker must have none.
  Coroutine* steal_from(ReadyQueues& victim);
  /// From any thread.
  bool empty() const;

 private:
  struct Lane {
    unsigned jumps = 0;
    bool shared_first = false;
    /// Only this worker's thread uses it. It is atomic, and relaxed, because TSan takes each task for a thread.
    std::atomic<bool> newest_was_woken = false;
    RingDeque ring;
  };

  Coroutine* take_from(unsigned level);
  void spill(unsigned level);
  unsigned own_levels() const { return own_levels_.load(std::memory_order_relaxed); }
  void set_own_levels(unsigned levels) { own_levels_.store(levels, std::memory_order_relaxed); }

  Domain& domain_;
  unsigned turn_ = 0;
  /// A bit for each ring that may hold a task. Atomic for the same reason as `newest_was_woken`.
  std::atomic<unsigned> own_levels_ = 0;
  std::array<Lane, level_count> lanes_;
};

}  // namespace twinrun::p2
