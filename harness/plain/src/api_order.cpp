#include "api_order.hpp"

#include <twinrun/core/call.hpp>

namespace twinrun::plain {

using detail::Op;

VectorClock release_all(const Threads& threads) {
  VectorClock all;
  for (const auto& thread : threads) {
    if (thread) thread->clock.release(all);
  }
  return all;
}

void ApiOrder::began(Thread& task) {
  // Its stack and its record may have served another task of this run.
  const detail::TaskRecord& record = task.task;
  task.stack = {reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - record.stack_size, record.stack_size};
  if (record.id == 0) return;
  task.shadow.forget(task.stack.start, task.stack.size);
  task.shadow.forget(reinterpret_cast<std::uintptr_t>(&record), record.origin.block_size);
  task.clock.acquire(latest_step_);
}

void ApiOrder::returned(Thread& task) {
  if (std::exchange(picked_, detail::no_index) == task.clock.thread || task.is_in_operation) return;
  // A Waker may be called at any point, and takes no step.
  const bool was_suspended = task.task.own.blocked && task.task.own.blocked->op == Op::suspend;
  task.clock.acquire(was_suspended ? release_all(threads_) : latest_step_);
}

void ApiOrder::order_through(Thread& task, const void* object) {
  const RunningAs twinrun(nullptr);
  VectorClock& shared = without_steps_[object];
  task.clock.acquire(shared);
  task.clock.release(shared);
}

void ApiOrder::begin(const detail::World& world) { source_.begin(world); }

std::size_t ApiOrder::pick(const detail::World& world) {
  const RunningAs twinrun(nullptr);
  const std::size_t picked = source_.pick(world);
  if (picked >= world.enabled().size()) return picked;
  const detail::Step& step = world.enabled()[picked];
  picked_ = step.op == Op::timer ? detail::no_index : step.task;
  if (step.op == Op::timer) latest_step_ = {};
  if (Thread& task = *threads_[step.task]; step.op != Op::timer && !task.is_in_operation) {
    take(step, task, world.objects().size());
  }
  return picked;
}

void ApiOrder::take(const detail::Step& step, Thread& task, std::size_t objects) {
  by_object_.resize(objects);
  boost::container::small_vector<VectorClock*, 4> met;
  if (step.object != detail::no_index) met.push_back(&by_object_[step.object]);
  for (const detail::ObjectIndex object : step.more) met.push_back(&by_object_[object]);
  if ((step.op >= Op::bind && step.op <= Op::blocking) || step.op == Op::close) met.push_back(&network_);
  if (step.op == Op::print) met.clear();

  ThreadClock& clock = task.clock;
  for (const VectorClock* each : met) clock.acquire(*each);
  if (step.op == Op::end_scope || task.task.context->state.load() != detail::CancelNode::State::clear) {
    clock.acquire(ends_and_cancellations_);
  }
  if (step.op == Op::suspend) clock.acquire(release_all(threads_));
  if (step.op == Op::end || step.op == Op::cancel || step.op == Op::fail) met.push_back(&ends_and_cancellations_);
  clock.release(latest_step_ = {});
  for (VectorClock* each : met) {
    if (step.writes) each->join(latest_step_);
  }
}

std::size_t ApiOrder::choose(const detail::World& world, const detail::Choice& choice) {
  const RunningAs twinrun(nullptr);
  return source_.choose(world, choice);
}

void ApiOrder::end(const detail::World& world) {
  const RunningAs twinrun(nullptr);
  source_.end(world);
}

}  // namespace twinrun::plain
