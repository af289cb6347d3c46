#include <mutex>

#include <twinrun/core/call.hpp>
#include <twinrun/seeded/controller.hpp>
#include <twinrun/task.hpp>

#include "task_extras.hpp"

namespace twinrun {
namespace detail {
namespace {

std::vector<TaskPanic>& failures_of_latest_run() {
  thread_local std::vector<TaskPanic> failures;
  return failures;
}

}  // namespace

TaskRecord& record_of(const TaskHandle& handle) {
  if (!handle.record_) throw Panic("this task handle is empty");
  return *handle.record_;
}

TaskPanic describe_failure(std::exception_ptr error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& exception) {
    return {error, exception.what()};
  } catch (...) {
    return {error, "an exception that is no std::exception"};
  }
}

void keep_other_failures(std::vector<TaskPanic> failures) { failures_of_latest_run() = std::move(failures); }

}  // namespace detail

using detail::Call;
using detail::CallKind;
using detail::TaskRecord;
using trace::Op;
using trace::Status;

TaskHandle::TaskHandle(const TaskHandle& other) noexcept : record_(other.record_) {
  if (record_) detail::add_handle(*record_);
}

detail::Job& TaskHandle::job() const { return *record_->origin.job; }

void TaskHandle::claim_result() const {
  if (detail::Controller* controller = detail::current_controller()) controller->touch(record_->identity);
  if (job().taken.exchange(true)) throw Panic("this task's move-only result was taken by an earlier join");
}

void TaskHandle::cancel(Location where) const {
  TaskRecord& target = detail::record_of(*this);
  Call call(Op::cancel, &target.identity, where, CallKind::quiet);
  call.step();
  // Its run may be long gone if it has ended.
  if (const detail::Pin pin(target); pin) target.run->cancel_tree().cancel(target.root);
  call.record(Status::ok);
}

std::optional<TaskPanic> TaskHandle::wait(Location where) const {
  TaskRecord& target = detail::record_of(*this);
  Call call(Op::join, &target.identity, where, CallKind::blocking);
  call.step([&] { return target.shared.ended.load(); });
  if (!target.shared.ended.load()) {
    std::unique_lock held(target.shared.lock);
    detail::Waiter& waiter = detail::make_waiter(call.task);
    if (!target.shared.ended.load()) std::ignore = call.conclude(call.wait_in(target.shared.joiners, waiter, held));
  }
  call.record(target.shared.failure ? Status::panicked : Status::ok);
  if (!target.shared.failure) return std::nullopt;

  target.shared.failure->claim();
  if (call.task.controller) call.task.controller->touch_everything();
  detail::TaskExtras& extras = call.task.own.extra();
  extras.scope_failure = target.shared.failure->error;
  extras.other_failures = target.shared.failure->others;
  return detail::describe_failure(target.shared.failure->error);
}

TaskHandle this_task() {
  TaskRecord& task = detail::this_record();
  detail::add_handle(task);
  return TaskHandle(task);
}

std::vector<TaskPanic> other_failures() {
  const TaskRecord* task = detail::current_task();
  if (!task) return detail::failures_of_latest_run();
  return task->own.extras ? task->own.extras->other_failures.to_vector() : std::vector<TaskPanic>();
}

}  // namespace twinrun
