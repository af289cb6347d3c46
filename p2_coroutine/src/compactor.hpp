// Compact stacks: finding the tasks that have waited for long, at no cost in each turn.
//
// A task that parks is put on a list, unless it is there already. Half a second later a worker looks at it, and leaves
// a mark that its next park would clear. If the mark is still there at the second look, its stack is set aside. So a
// busy task is listed twice a second at most, and one that is aside not at all.
#pragma once

#include <deque>

#include <twinrun/platform/stack_shelf.hpp>

#include "coroutine.hpp"

namespace twinrun::p2 {

class Idling;

class Compactor {
 public:
  explicit Compactor(Idling& idling) : idling_(idling) {}

  /// After the task has parked. A look clears the flag before it reads the state, so one of the two sees the other.
  void note_parked(Coroutine& task) noexcept {
    if (!task.is_listed.load()) [[unlikely]]
      list(task);
  }

  /// When `tend` next has work. Like a sweep this is no Timer, since it must not put off a deadlock.
  sync::Instant due() const { return due_.load(); }
  /// Makes some of the looks that are due.
  void tend() noexcept;

  /// From any thread.
  void bring_back(Coroutine& task) noexcept;

  /// While this lives, a stack that has been brought back stays.
  class Pause {
   public:
    explicit Pause(Compactor& compactor) : compactor_(compactor) { compactor_.pauses_.fetch_add(1); }
    ~Pause() { compactor_.pauses_.fetch_sub(1); }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    Compactor& compactor_;
  };

 private:
  struct Appointment {
    sync::Instant due;
    Coroutine* task;
  };

  void list(Coroutine& task) noexcept;
  Coroutine* take_due(sync::Instant now) noexcept;
  void look_at(Coroutine& task) noexcept;

  Idling& idling_;
  StackShelf shelf_;
  sync::Atomic<sync::Instant> due_ = sync::Instant::max();
  sync::Atomic<unsigned> pauses_ = 0;
  alignas(64) sync::Lock lock_;
  std::deque<Appointment> appointments_;  ///< Earliest first.
};

}  // namespace twinrun::p2
