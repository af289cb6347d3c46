#include <utility>

#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/net/blocking.hpp>
#include <twinrun/seeded/controller.hpp>

#include "blocking_pool.hpp"

namespace twinrun::detail {

constinit thread_local TaskRecord* task_in_blocking_work = nullptr;

bool run_blocking(std::function<void()> work, bool abandonable, Location where) {
  io::IoCall call(Op::blocking, nullptr, where, abandonable ? CallKind::cancellable : CallKind::blocking);
  if (!abandonable) {
    call.step();
  } else if (!call.passes_check()) {
    call.record(Status::cancelled);
    return false;
  }
  if (!call.task.controller) {
    const Loan loan(call.task);
    return io::run_on_pool(call, std::move(work));
  }

  // In seeded mode nothing may run beside a task, so the work is one step, of which nothing is known.
  call.task.controller->touch_everything();
  call.record(Status::ok);
  struct Restore {
    ~Restore() { set_current_task(std::exchange(task_in_blocking_work, nullptr)); }
  } const restore{};
  task_in_blocking_work = &call.task;
  set_current_task(nullptr);
  work();
  return true;
}

}  // namespace twinrun::detail
