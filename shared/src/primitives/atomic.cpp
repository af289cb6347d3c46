#include <array>

#include <twinrun/atomic.hpp>
#include <twinrun/core/call.hpp>
#include <twinrun/seeded/controller.hpp>

namespace twinrun::detail {
namespace {

Op op_for(AtomicOp op) {
  constexpr std::array ops{Op::load, Op::store, Op::exchange, Op::add, Op::cas, Op::sub, Op::bit_and, Op::bit_or};
  return ops[static_cast<std::size_t>(op)];
}

}  // namespace

bool begin_atomic(AtomicOp op, const Object& atomic, Location where) {
  Call call(op_for(op), &atomic, where, CallKind::immediate);
  call.step();
  return call.task.controller != nullptr;
}

bool end_atomic(std::int64_t held) {
  const TaskRecord& task = this_record();
  task.controller->leave_value(held);
  return task.traced;
}

void trace_atomic(AtomicOp op, const Object& atomic, std::string value, Location where) {
  TaskRecord& task = this_record();
  // The access was paid for already, and tracing must not change when the budget runs out.
  const int budget = task.budget;
  Call(task, op_for(op), &atomic, where, CallKind::quiet).record(Status::ok, [&] { return std::move(value); });
  task.budget = budget;
}

}  // namespace twinrun::detail
