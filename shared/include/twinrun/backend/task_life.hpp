// The calls with which a runtime takes a task through its life. The task must be current for all but `release`.
#pragma once

#include <exception>

#include <twinrun/backend/schedulable.hpp>
#include <twinrun/platform/stacks.hpp>

namespace twinrun::detail {

/// Runs the task, on `stack`, through its last step. `announce_end` must follow.
void run_task(Schedulable& task, const Stack& stack) noexcept;
/// Lets the task's joiners and its scope go on.
void announce_end(Schedulable& task) noexcept;
/// In place of those two, if no stack could be had: ends the task with `error` and without running it.
void abandon_task(Schedulable& task, std::exception_ptr error) noexcept;
/// Drops one reference to the task. A runtime has one, and drops it when the task has ended.
void release(Schedulable& task) noexcept;

/// In seeded mode, in place of all the above. Returns the task whose turn is next, or null when the run has ended.
Schedulable* run_seeded_task(Schedulable& task, const Stack& stack) noexcept;

/// What a debugger should call the task's thread. Null if the task has no name, or its run is not traced as a replay
/// is.
const char* name_for_debugger(const Schedulable& task) noexcept;

}  // namespace twinrun::detail
