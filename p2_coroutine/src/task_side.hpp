#pragma once

#include <bit>
#include <cstdint>

#include <twinrun/backend.hpp>
#include <twinrun/platform/google_test_state.hpp>
#include <twinrun/platform/sanitizers.hpp>

#include "coroutine.hpp"

namespace twinrun::p2 {

/// The part of the scheduler that runs on a task's own stack, where this object lives as the task's `carrier`. All that
/// it tells the worker goes in a Handback, so the two share no memory.
class TaskSide {
 public:
  static TaskSide& of(const Schedulable& task) { return *static_cast<TaskSide*>(task.carrier); }

  /// The body of every strand in free mode.
  static Strand::Message live(Strand& strand, void* erased) {
    auto& task = *static_cast<Schedulable*>(erased);
    Backend* scheduler = task.backend;
    TaskSide side(strand, task);
    task.carrier = &side;
    task.saved_context = strand.saved_context();
    run_task(task, strand.stack());
    announce_end(task);
    set_current_task(nullptr);
    release(task);
    publish_to(scheduler);
    return encode({Handback::Why::ended});
  }

  // To TSan, no switch from a task to its worker orders anything. These tell it that the end of a run, and the report
  // of a deadlock, come after all that the tasks have done.
  static void publish_to([[maybe_unused]] Backend* scheduler) {
#if TWINRUN_TSAN
    __tsan_release(scheduler);
#endif
  }
  static void see_all_of([[maybe_unused]] Backend* scheduler) {
#if TWINRUN_TSAN
    __tsan_acquire(scheduler);
#endif
  }

  void end_turn(Handback::Why why) {
    using enum Handback::Why;
    const int used = task_.turn_budget - task_.budget;
    if (why == yielded) {
      budget_.yielded(used);
    } else if (why == waits || why == suspends) {
      budget_.blocked();
      publish_to(task_.backend);
    } else {
      budget_.worked(used);
    }
    const Handback handback{why, budget_.level(task_.priority), home_of(task_)};
    probe(task_, handback);
    const detail::KeptGoogleTestState kept;
    strand_.suspend(encode(handback));
    task_.begin_turn(budget_.allowance());
    probe(task_);
  }

 private:
  TaskSide(Strand& strand, Schedulable& task) : strand_(strand), task_(task) {}
  static Strand::Message encode(Handback handback) { return std::bit_cast<std::uint32_t>(handback); }

  Strand& strand_;
  Schedulable& task_;
  Budget budget_;
};

}  // namespace twinrun::p2
