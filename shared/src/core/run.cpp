#include <algorithm>
#include <iostream>
#include <system_error>
#include <vector>

#include <twinrun/core/call.hpp>
#include <twinrun/core/run.hpp>
#include <twinrun/print.hpp>
#include <twinrun/seeded/controller.hpp>

#include "deadlock.hpp"

namespace twinrun::detail {

Run& this_run() { return *this_record().run; }

Ending Run::execute_on(const RuntimeEntry& runtime) {
  (settings_.seeded.strategy ? runtime.run_seeded : runtime.run_free)(*this);
  return {std::move(execution_), std::move(failure_)};
}

RuntimeSettings Run::runtime_settings() const {
  return {.workers = settings_.workers,
          .domains = settings_.domains,
          .stacks = {settings_.stack_size, settings_.fixed_stacks},
          .migration_seed = settings_.seeded.migration_seed,
          .pinned = settings_.seeded.pinned};
}

void Run::execute(Stepper& stepper) {
  Controller controller(*this, stepper, execution_);
  controller_ = &controller;
  execute(controller);
}

void Run::execute(Backend& backend) {
  if (!controller_) cpus_ = CpuSet::allowed();
  if (current_task()) throw Panic("run was called inside a task");
  backend_ = &backend;
  using FirstJob = BoundJob<FunctionRef<void()>>;
  const auto construct = [&](void* storage) -> Job* { return new (storage) FirstJob(FunctionRef(body_)); };
  TaskRecord& first = make_task(*this, {sizeof(FirstJob), alignof(FirstJob), construct});
  first.is_first = true;
  first.origin.name = trace::first_task;
  cancel_tree_.attach(first.root, cancel_tree_.top());
  try {
    backend.run(first);
  } catch (...) {
    unmake_task(first);
    throw;
  }

  const TaskHandle handle(first);
  if (declare(first.shared.failure ? Verdict::panic : Verdict::pass) && first.shared.failure) {
    failure_ = first.shared.failure->error;
    execution_.message = describe_failure(failure_).message;
    for (const TaskPanic& other : first.shared.failure->others) execution_.other_failures.push_back(other.message);
  }
  keep_other_failures(failure_ ? first.shared.failure->others : std::vector<TaskPanic>());
}

bool Run::declare(Verdict verdict) {
  if (over_.exchange(true)) return false;
  {
    const std::lock_guard held(output_mutex_);
    execution_.outcome.verdict = verdict;
    if (verdict == Verdict::livelock) execution_.outcome.output.clear();
  }
  if (controller_) controller_->conclude();
  return true;
}

[[gnu::noinline]] void Run::stop(Verdict verdict) {
  if (declare(verdict)) cancel_tree_.cancel_everything();
}

void Run::stuck() {
  if (over()) return unwind_blocked_tasks();
  record_waits(*this, execution_);
  stop(Verdict::deadlock);
}

void Run::unwind_blocked_tasks() {
  // Suspended tasks go first, as the rest may only be waiting for them. All are chosen before any is woken, since from
  // then on things move.
  std::vector<TaskRecord*> suspended;
  std::vector<TaskRecord*> waiting;
  cancel_tree_.for_each_task([&](TaskRecord& task) {
    if (!task.own.blocked || task.own.blocked->kind == CallKind::quiet) return;
    (task.own.blocked->op == Op::suspend ? suspended : waiting).push_back(&task);
  });
  if (suspended.empty()) {
    std::erase_if(waiting, [](TaskRecord* task) { return !decide(*task, Decision::unwound); });
    for (TaskRecord* task : waiting) wake(*task);
    return;
  }
  for (TaskRecord* task : suspended) {
    task->counts.references.fetch_add(1);
    task->inbox.unwinding.store(true);
  }
  for (TaskRecord* task : suspended) {
    if (const Pin pin(*task); pin) backend_->unpark(*task, Signal::resume);
    release(*task);
  }
}

void Run::write_line(std::string_view line) {
  const std::lock_guard held(output_mutex_);
  if (!settings_.capture) {
    std::cout << line << '\n' << std::flush;
  } else if (execution_.outcome.verdict == Verdict::pass) {  // as it is until there is another
    execution_.outcome.output.emplace_back(line);
    if (settings_.on_line) settings_.on_line(line);
  }
}

void Run::reserve_stack() {
  if (!settings_.fixed_stacks) return;
  std::size_t reserved = stacks_reserved_.load();
  do {
    if (reserved == *settings_.fixed_stacks) {
      throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again),
                              "twinrun: all " + std::to_string(reserved) + " of Config::fixed_stacks are in use");
    }
  } while (!stacks_reserved_.compare_exchange_strong(reserved, reserved + 1));
}

void Run::return_stack() noexcept {
  if (settings_.fixed_stacks) stacks_reserved_.fetch_sub(1);
}

}  // namespace twinrun::detail

void twinrun::print_line(std::string_view line, Location where) {
  using namespace detail;
  Call call(Op::print, nullptr, where, CallKind::immediate, 3);
  call.step();
  call.task.run->write_line(line);
  call.record(Status::ok, [&] { return trace::quote(line); });
}
