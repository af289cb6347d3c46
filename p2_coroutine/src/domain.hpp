#pragma once

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "coroutine.hpp"

namespace twinrun::p2 {

class Worker;

/// What the workers' rings overflow into. First in, first out.
class SharedQueue {
 public:
  bool empty() const { return first_.load() == nullptr; }

  /// Appends a list that ends with a null `next`.
  void append(Coroutine& first, Coroutine& last) {
    const std::lock_guard held(lock_);
    if (empty()) {
      first_.store(&first);
    } else {
      last_->next = &first;
    }
    last_ = &last;
  }

  Coroutine* take() {
    if (empty()) return nullptr;
    const std::lock_guard held(lock_);
    Coroutine* task = first_.load();
    // The lock orders this store, and a stale "not empty" costs a reader only a look.
    if (task) first_.store(task->next, std::memory_order_relaxed);
    return task;
  }

 private:
  sync::Lock lock_;
  sync::Atomic<Coroutine*> first_ = nullptr;
  Coroutine* last_ = nullptr;
};

/// Tasks that reach a domain from outside it: ready ones, and migrating ones. Adding takes no lock, so a signal handler
/// may.
class Triggers {
 public:
  bool empty() const { return latest_.load() == nullptr; }

  void add(Coroutine& task) {
    Coroutine* before = latest_.load();
    do {
      task.next = before;
    } while (!latest_.compare_exchange_strong(before, &task));
  }

  /// Gives them as a list, earliest first.
  Coroutine* take_all() {
    Coroutine* earliest = nullptr;
    for (Coroutine* task = latest_.exchange(nullptr); task;) {
      Coroutine* before = std::exchange(task->next, earliest);
      earliest = std::exchange(task, before);
    }
    return earliest;
  }

 private:
  sync::Atomic<Coroutine*> latest_ = nullptr;
};

/// A group of workers that steal from each other and from nobody else.
struct alignas(64) Domain {
  bool has_work() const;

  std::vector<Worker*> workers;
  std::array<SharedQueue, level_count> shared;
  sync::Atomic<unsigned> spilled_levels = 0;  ///< A bit for each of `shared` that has ever held a task.
  Triggers triggers;
  // See idling.hpp.
  sync::Atomic<int> watchers = 0;
  sync::Atomic<int> sleepers = 0;
};

}  // namespace twinrun::p2
