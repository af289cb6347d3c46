#include <exception>

#include <twinrun/cancellation.hpp>
#include <twinrun/core/call.hpp>
#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/core/task_timer.hpp>

#include "cancel_block.hpp"
#include "panic_place.hpp"

namespace twinrun::detail {
namespace {

struct TimedBlock : CancelBlock {
  TimedBlock(TaskRecord& task, std::chrono::nanoseconds duration, Location where)
      : CancelBlock(task), timer(task, duration, where, &node) {}

  TaskTimer timer;
};

}  // namespace

void run_shielded(FunctionRef<void()> body) {
  const OffStack<CancelBlock> shield(this_record(), true);
  body();
}

[[gnu::flatten]] bool run_with_deadline(std::chrono::nanoseconds duration, FunctionRef<void()> body, Location where) {
  TaskRecord& task = this_record();
  charge(task, CallKind::immediate);
  const OffStack<TimedBlock> block(task, duration, where);
  const auto disarm = [&] { block->timer.disarm(); };
  block->node.before_drop = disarm;

  std::exception_ptr error;
  ++task.own.open_timeouts;
  try {
    call_users_code(task, body);
  } catch (...) {
    error = std::current_exception();
  }
  --task.own.open_timeouts;

  Call ending(task, Op::end_timeout, nullptr, where, CallKind::quiet);
  ending.step();
  const bool fired = block->timer.disarm();
  ending.record(Status::ok);
  if (error) std::rethrow_exception(error);

  const CancelNode& outside = *block->node.parent;
  if (!fired || !CancelTree::is_cancelled(outside)) return fired;
  // The outer cancellation wins, and so it is what cut the body short.
  if (block->node.interrupted_by != CancelNode::never) block->node.note_interruption(outside.origin);
  return false;
}

}  // namespace twinrun::detail

[[gnu::flatten]] bool twinrun::cancelled(Location where) {
  using namespace detail;
  Call call(Op::check, nullptr, where, CallKind::immediate);
  call.step();
  const bool is_cancelled = interrupted(call.task);
  call.record(Status::ok, [&] { return is_cancelled ? "1" : "0"; });
  return is_cancelled;
}
