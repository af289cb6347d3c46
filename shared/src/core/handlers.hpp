#pragma once

#include <twinrun/core/task_record.hpp>
#include <twinrun/effects.hpp>

namespace twinrun::detail {

/// An installed handler, on the stack of the task that installed it.
struct HandlerFrame {
  const void* type_key;
  Handler handler;
  const HandlerFrame* outer;
};

inline const HandlerFrame* nearest_handler(const TaskRecord& task, const void* type_key) {
  const HandlerFrame* frame = task.own.handlers;
  while (frame && frame->type_key != type_key) frame = frame->outer;
  return frame;
}

/// For a built-in effect. With no handler installed this is one load and one branch.
template <class E>
bool is_handled(const TaskRecord& task) {
  return task.own.handlers && nearest_handler(task, &Request<E>::type_key);
}

/// Runs the nearest handler of a built-in effect, given that there is one.
template <class E>
[[gnu::noinline]] auto run_handler(E effect) {
  Request<E> request{effect};
  offer_to_handler(&Request<E>::type_key, &request);
  return request.answer.take();
}

}  // namespace twinrun::detail
