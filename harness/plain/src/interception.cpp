#include "interception.hpp"

#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/core/task_timer.hpp>

namespace twinrun::plain {

constinit AddressRange own_code;

void Interception::access(const volatile void* address, std::size_t size, AccessKind kind) {
  if (size == 0 || thread_->unwatched != 0) return;
  run().races.accessor = thread_;
  thread_->shadow.access(clock(), reinterpret_cast<std::uintptr_t>(address), size, kind, site());
}

bool Interception::is_watched() const {
  const Module::Role role = role_at(caller.returns_to);
  return role == Module::Role::instrumented || (role == Module::Role::standard && run().is_whole_program());
}

SyncObject& Interception::object_at(const volatile void* address, const char* kind) {
  // So that destroying it is a race unless this comes before, and so that it is forgotten when its memory is freed.
  access(address, 1, AccessKind::atomic_read);
  SyncObject& object = object_in(run().sync_objects, address, kind);
  // An object of another kind may have lain at this address on a stack.
  if (std::string_view(run().controller().objects()[object.index].kind) == kind) return object;
  return named(run().sync_objects.add(address, kind, where()), address);
}

void Interception::name_after_variable(detail::Object& object, const volatile void* address) {
  std::string name = detail::static_variable_at(const_cast<const void*>(address));
  if (name.empty()) return;
  // A function's static comes with that function's whole name.
  if (name.contains(')')) name.erase(0, name.rfind(':') + 1);
  const std::size_t offset = detail::offset_in_static_variable(const_cast<const void*>(address));
  object.set_name(offset == 0 ? name : name + '+' + std::to_string(offset));
}

Operation::Operation(Interception& from, Op op, const detail::Object* object)
    : call(from.thread().task, op, object, from.where(), detail::CallKind::quiet), thread_(from.thread()) {
  // It is charged quietly, as nothing may be thrown at the program. But a verdict must be able to end its wait.
  call.kind = detail::CallKind::blocking;
  thread_.is_in_operation = true;
  if ((op < Op::load || op > Op::bit_or) && op != Op::yield) ++thread_.progress;
}

void Operation::step(detail::Condition condition) {
  // Some are taken all the same, so that a loop with no end reaches the step limit.
  constexpr std::uint32_t skipped_for_each_taken = 256;
  ControlledRun& run = thread_.run;
  const bool may_skip = (run.has_one_task() || thread_.unsteered != 0) && !std::exchange(thread_.must_step, false);
  if (may_skip && (!condition || condition()) &&
      (thread_.unsteered != 0 || ++run.steps_skipped % skipped_for_each_taken != 0))
    return;
  step_always(condition);
}

void Operation::step_always(detail::Condition condition) {
  thread_.run.leave_if_over(thread_);
  call.step(condition);
  has_stepped_ = true;
  thread_.checks_since_step = thread_.clock_reads_since_step = 0;
  thread_.run.leave_if_over(thread_);
}

detail::Decision Operation::park(Timeout timeout) {
  std::optional<detail::OffStack<detail::TaskTimer>> timer;
  if (timeout) timer.emplace(call.task, *timeout, call.where);
  thread_.sleep = {call.op, call.object, timer ? (*timer)->deadline : detail::sync::Instant::max()};
  const detail::Decision decision = call.park();
  thread_.sleep.reset();
  return decision;
}

bool Operation::wait(detail::WaitQueue& queue, Timeout timeout) {
  if (!has_stepped_) return thread_.must_step = true;  // The caller tries again, and takes the step.
  ControlledRun& run = thread_.run;
  run.remarks.has_patient_timer |= timeout && run.has_patient_timers && !run.has_one_task();
  call.record(Status::blocked);
  detail::Waiter& waiter = detail::make_waiter(call.task);
  call.open();
  queue.push_back(waiter);
  const detail::Decision decision = park(timeout);
  if (queue.contains(waiter)) queue.remove(waiter);
  run.leave_if_over(thread_);
  if (decision == detail::Decision::timed_out) run.memory->note_timeout();
  call.op = Op::wake;
  call.record(Status::ok,
              [&] { return timeout && decision == detail::Decision::timed_out && call.object ? "timed_out" : ""; });
  return decision != detail::Decision::timed_out;
}

std::size_t wake_waiters(Interception& from, detail::WaitQueue& queue, std::size_t most) {
  boost::container::small_vector<detail::Waiter*, 8> waiting;
  for (detail::Waiter* waiter = queue.front(); waiter; waiter = waiter->next) waiting.push_back(waiter);
  std::size_t woken = 0;
  while (woken < most && !waiting.empty()) {
    const bool has_choice = waiting.size() > most - woken;
    const auto picked = waiting.begin() + (has_choice ? from.run().choose(waiting.size()) : waiting.size() - 1);
    detail::TaskRecord& task = *(*picked)->task;
    queue.remove(**picked);
    waiting.erase(picked);
    if (!decide(task, detail::Decision::served)) continue;
    wake(task);
    ++woken;
  }
  return woken;
}

bool is_spurious(Interception& from) {
  Thread& self = from.thread();
  const bool may_be = !self.was_spurious && !from.run().has_one_task() && self.unsteered == 0;
  return self.was_spurious = may_be && from.run().choose(2) == 1;
}

void await_end(Interception& from, Thread& other) {
  Operation joining(from, Op::join, &other.task.identity);
  joining.step_always([&] { return other.task.shared.ended.load(); });
  joining.record();
  from.clock().acquire(other.clock.known);
}

void yield_step(Interception& from) {
  Operation yielding(from, Op::yield, nullptr);
  yielding.step_always();
  yielding.record();
}

}  // namespace twinrun::plain
