#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "coroutine.hpp"

namespace twinrun::p2 {

/// A worker's ready tasks of one level, in a fixed ring, after Chase and Lev. Only the owner pushes and takes the
/// newest; anybody takes the oldest. When both want the last task, the exchange on `oldest_` decides.
///
/// The slots are relaxed: the store to `end_` publishes one, and a thief's stale read is dropped when its exchange
/// fails.
class RingDeque {
 public:
  static std::int64_t capacity() { return second_build::sized<std::int64_t>(most_slots, 4); }

  /// In a domain of one worker there are no thieves and no sleepers to race with, so plain stores will do.
  void keep_to_owner() { alone_ = true; }

  /// Exact for the owner but for thieves; a hint for anybody else.
  std::int64_t size() const { return end_.load() - oldest_.load(); }

  /// It must not be full.
  void push(Coroutine& task) {
    const std::int64_t end = end_.load();
    slot(end).store(&task, std::memory_order_relaxed);
    if (alone_ || planted(Fault::weakly_ordered_push)) return end_.store(end + 1, std::memory_order_release);
    end_.store(end + 1);
  }

  Coroutine* take_oldest() {
    std::int64_t oldest = oldest_.load();
    while (oldest < end_.load()) {
      Coroutine* task = slot(oldest).load(std::memory_order_relaxed);
      if (alone_) {
        oldest_.store(oldest + 1, std::memory_order_release);
        return task;
      }
      if (oldest_.compare_exchange_strong(oldest, oldest + 1) || planted(Fault::duplicating_steal)) return task;
    }
    return nullptr;
  }

  Coroutine* take_newest() {
    if (size() <= 1) return take_oldest();
    const std::int64_t last = end_.load() - 1;
    end_.store(last);
    if (oldest_.load() < last) return slot(last).load(std::memory_order_relaxed);
    // Thieves have got down to it, so contend on their terms.
    end_.store(last + 1);
    return take_oldest();
  }

  /// It must not have been empty. The task may be stolen at any time.
  const Coroutine& peek_newest() { return *slot(end_.load() - 1).load(std::memory_order_relaxed); }

 private:
  static constexpr std::int64_t most_slots = 1024;

  std::atomic_ref<Coroutine*> slot(std::int64_t position) {
    return std::atomic_ref(slots_[position & (capacity() - 1)]);
  }

  bool alone_ = false;
  sync::Atomic<std::int64_t> oldest_ = 0;
  sync::Atomic<std::int64_t> end_ = 0;
  std::array<Coroutine*, most_slots> slots_;  ///< Not cleared, since a short run uses few of them.
};

}  // namespace twinrun::p2
