#include "blame.hpp"

#include <algorithm>

namespace twinrun::oracle {
namespace {

Rule rule_of_object(const State& state, Value value) {
  const Object& object = state.object(value);
  // clang-format off
  switch (value.kind) {
    case Value::Kind::mutex: return Rule::mutex_owned;
    case Value::Kind::rwlock:
    case Value::Kind::semaphore: return Rule::arrival_order;
    case Value::Kind::condvar: return Rule::wait_relocks;
    case Value::Kind::atomic: return Rule::atomics_sequential;
    default: break;
  }
  // clang-format on
  if (object.hidden) return Rule::nearest_handler;
  return object.closed ? Rule::close_drains : Rule::channel_order;
}

Rule rule_of_operation(Op op) {
  // clang-format off
  switch (op) {
    case Op::spawn: return Rule::spawn_always_runs;
    case Op::join: return Rule::join_reports;
    case Op::fail: return Rule::failure_cancels;
    case Op::end_scope: return Rule::scope_waits;
    case Op::cancel:
    case Op::check: return Rule::cancel_stays;
    case Op::end_timeout:
    case Op::sleep:
    case Op::timer: return Rule::timeout_interrupts;
    case Op::select: return Rule::select_one;
    case Op::relock: return Rule::wait_relocks;
    case Op::roam: return Rule::roam_arrives;
    case Op::suspend:
    case Op::resume: return Rule::resume_remembered;
    default: return Rule::program_order;
  }
  // clang-format on
}

/// For an event that reports a cancellation which has not reached its task.
Rule rule_of_false_cancellation(const Task& task) {
  const bool shielded = std::ranges::any_of(task.blocks, &OpenBlock::cancelled);
  if (shielded) return Rule::shield_hides;
  return task.timeouts.empty() ? Rule::cancel_stays : Rule::timeout_interrupts;
}

}  // namespace

Rule rule_of_step(const State& state, TaskId id) {
  const Step& step = state.task(id).step;
  return step.object.is_object() && step.op != Op::relock ? rule_of_object(state, step.object)
                                                          : rule_of_operation(step.op);
}

Rule rule_of_wake(const State& state, const Move& cause) {
  if (cause.object.is_object()) return rule_of_object(state, cause.object);
  return cause.op == Op::resume || cause.op == Op::timer ? rule_of_operation(cause.op) : Rule::program_order;
}

Rule rule_broken_by(const trace::Event& event, const State& state, TaskId id, std::span<const Move> allowed) {
  const Task& task = state.task(id);
  const Step& step = task.step;
  if (task.ended) return event.op == Op::give_up ? Rule::cancel_loses_nothing : Rule::program_order;
  if (event.op == Op::timer) return Rule::timeout_interrupts;
  if (event.op == Op::give_up && !step.blocked) return Rule::cancel_loses_nothing;
  if (event.op == (step.blocked ? Op::give_up : step.op) && event.status == Status::cancelled) {
    if (!step.cancellable) return Rule::cancel_points;
    if (!task.cancelled()) return rule_of_false_cancellation(task);
  }
  if (step.blocked) return rule_of_step(state, id);
  if (step.then == Then::overflow && event.op != step.op) return Rule::stack_limit;
  if (event.op != step.op) {
    if (step.hidden) return Rule::nearest_handler;
    const bool owed = step.op == Op::relock || step.op == Op::fail || step.op == Op::end_scope;
    return owed ? rule_of_operation(step.op) : Rule::program_order;
  }
  if (step.doomed) return Rule::cancel_points;
  if (step.op == Op::check && !task.cancelled()) return rule_of_false_cancellation(task);
  const bool should_panic = std::ranges::count(allowed, Status::panicked, &Move::status) > 0;
  if (!allowed.empty() && should_panic != (event.status == Status::panicked) && step.op != Op::join) {
    return step.object.is_object() ? Rule::misuse_panics : Rule::failure_cancels;
  }
  return rule_of_step(state, id);
}

}  // namespace twinrun::oracle
