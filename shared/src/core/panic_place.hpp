// The line at which a task's uncaught exception was thrown, for the report of a search.
#pragma once

#include <exception>

#include <twinrun/core/run.hpp>
#include <twinrun/core/task_record.hpp>

#include "../platform/throw_site.hpp"

namespace twinrun::detail {

/// A program's own run only throws the exception on, and a scenario knows its lines. It must not matter whether the run
/// is traced, since shrinking compares places.
inline bool locates_panics(const Settings& settings) {
  return settings.seeded.strategy && settings.capture && !settings.for_oracle;
}

/// The library calls a user's code through this wherever it catches what that throws, since a catch loses the stack.
template <class F>
[[gnu::always_inline]] inline void call_users_code(const TaskRecord& task, F body) {
  if (task.controller && locates_panics(task.run->settings())) [[unlikely]]
    return call_noting_throws(body);
  body();
}

/// Fills in `place` and `remark`.
void locate_panic(const std::exception_ptr& failure, trace::Execution& execution);

}  // namespace twinrun::detail
