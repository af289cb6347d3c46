#include "io_call.hpp"

#include <utility>

#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/core/task_timer.hpp>

#include "../platform/net/system.hpp"

namespace twinrun::detail::io {

bool IoCall::wait_outside(WaitQueue& queue, std::unique_lock<sync::Lock>& held) {
  Waiter& waiter = make_waiter(task);
  task.backend->hold();
  const Decision decision = wait_in(queue, waiter, held);
  task.backend->drop_hold();
  return goes_on(decision);
}

bool IoCall::wait(WaitQueue& queue, std::optional<std::chrono::nanoseconds> limit) {
  if (!std::exchange(has_waited_, true)) record(Status::blocked, [&] { return with_address({}); });
  Waiter& waiter = make_waiter(task);
  open();
  std::optional<OffStack<TaskTimer>> timer;
  if (limit) timer.emplace(task, *limit, where);
  queue.push_back(waiter);
  const Decision decision = park();
  if (queue.contains(waiter)) queue.remove(waiter);
  return goes_on(decision);
}

bool IoCall::sleep(std::chrono::nanoseconds duration) {
  WaitQueue alone;
  return wait(alone, duration);
}

[[gnu::noinline]] void IoCall::write_result(std::error_code error, const std::string& value) {
  if (error == Error::cancelled) return;  // its `give_up` has said so
  if (has_waited_) op = Op::wake;
  if (!error || error == Error::closed) {
    return record(error ? Status::closed : Status::ok, [&] { return with_address(value); });
  }
  // The system's message would depend on the locale.
  const char* name = error.category() == std::generic_category() ? error_name(error.value()) : nullptr;
  record(Status::failed, [&] { return with_address(name ? std::string(name) : trace::quote(error.message())); });
}

std::string IoCall::with_address(const std::string& value) const {
  if (address_.empty()) return value;
  return trace::quote(value.empty() ? address_ : address_ + ": " + value);
}

}  // namespace twinrun::detail::io
