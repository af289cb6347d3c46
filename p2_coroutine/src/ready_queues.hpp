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
/// oldest task goes first, by turns from the ring and from the domain's shared queue. Two may jump the queue, at most
/// 32 times in a row:
///  - the one that a task woke last, since what it was sent is still in the cache;
///  - the newest, if the ring is crowded and it has never run, so that a tree of spawns is walked depth first.
///
/// The first of those is the run-next task. It lies in no ring: its own state says that this worker holds it, and
/// `Lane::next` only says where to look. So waking it and queueing it are one atomic update, and so are taking it and
/// beginning its turn. A thief can take it all the same.
class ReadyQueues {
 public:
  static constexpr unsigned level_period = 16;

  enum class Arrival : bool { in_order, woken };

  struct Taken {
    Coroutine* task = nullptr;
    bool is_running = false;  ///< If not, it is still `ready`.
  };

  ReadyQueues(Domain& domain, Holder owner) : domain_(domain), owner_(owner) {}

  /// For the only worker of a domain, before it starts.
  void keep_to_owner() {
    for (Lane& lane : lanes_) lane.ring.keep_to_owner();
  }

  void push(Coroutine& task, Arrival arrival);
  /// Sends `wake` to a task that is `waiting`, and makes it the run-next task.
  void wake(Coroutine& task);
  Taken take();
  /// Moves half of the most urgent ring of `victim` here, and gives one of those tasks. This worker must have none.
  Coroutine* steal_from(ReadyQueues& victim);
  /// From any thread.
  bool empty() const;

 private:
  struct Lane {
    unsigned jumps = 0;
    bool shared_first = false;
    sync::Atomic<Coroutine*> next = nullptr;  ///< Only the owner writes it, so a thief may have taken that task.
    RingDeque ring;
  };

  void append(Coroutine& task, unsigned level);
  void hold(Coroutine& task, State from);
  /// Empties `Lane::next`, and gives its task unless a thief has it.
  Coroutine* claim_next(Lane& lane, State to);
  void put_off_next(unsigned level);
  Taken take_from(unsigned level);
  void spill(unsigned level);
  unsigned own_levels() const { return own_levels_.load(std::memory_order_relaxed); }
  void set_own_levels(unsigned levels) { own_levels_.store(levels, std::memory_order_relaxed); }

  Domain& domain_;
  const Holder owner_;
  unsigned turn_ = 0;
  /// A bit for each lane that may hold a task. Only this worker's thread uses it. It is atomic, and relaxed, because
  /// TSan takes each task for a thread.
  std::atomic<unsigned> own_levels_ = 0;
  std::array<Lane, level_count> lanes_;
};

}  // namespace twinrun::p2
