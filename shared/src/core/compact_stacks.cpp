#include <vector>

#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/platform/sanitizers.hpp>

#include "task_extras.hpp"

namespace twinrun::detail {
namespace {

[[gnu::noinline]] void stand_with_copies(const Call& call, Condition condition,
                                         FunctionRef<void(const Call&, Condition)> stand) {
  TaskRecord& task = call.task;
  const std::vector more(call.more.begin(), call.more.end());
  const Call copy(call, more);
  const auto ask = [&task, condition] {
    const bool was_closed = task.own.extras->closed_frames != nullptr;
    open_frames(task);
    const bool holds = condition();
    if (was_closed) close_frames(task);
    return holds;
  };
  stand(copy, condition ? Condition(ask) : Condition());
}

}  // namespace

void begin_frames(TaskRecord& task, FunctionRef<void()> body) {
  leave_gap([&](std::byte* boundary) {
    task.own.extra().frames = {boundary, boundary};
    body();
  });
}

void end_frames(const Call& call, Condition condition, FunctionRef<void(const Call&, Condition)> stand) {
  leave_gap([&](std::byte* boundary) {
    std::span<std::byte>& frames = call.task.own.extra().frames;
    // A task that never got a stack has begun none.
    if (frames.data()) frames = {boundary, std::to_address(frames.end())};
    stand_with_copies(call, condition, stand);
  });
}

void close_frames(TaskRecord& task) {
  TaskExtras& extras = task.own.extra();
  if (task.own.loans == 0) extras.closed_frames = std::make_unique<ClosedFrames>(extras.frames, task);
}

void open_frames(TaskRecord& task) noexcept {
  if (task.own.extras) task.own.extras->closed_frames.reset();
}

}  // namespace twinrun::detail

// The backend has announced what it is about to do, and a peer decides the wait before it asks for the stack. So one of
// the two sees the other.
TWINRUN_UNWATCHED bool twinrun::backend::may_set_aside(const Schedulable& parked) noexcept {
  using namespace detail;
  const auto& task = static_cast<const TaskRecord&>(parked);
  return task.own.loans == 0 && (task.shared.suspended || task.wait.load() >= open_wait);
}
