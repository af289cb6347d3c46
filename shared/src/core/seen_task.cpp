#include "seen_task.hpp"

#include <span>

#include <twinrun/core/compact_stacks.hpp>

#include "scope_state.hpp"
#include "task_extras.hpp"

namespace twinrun::detail {

SeenWait::SeenWait(const Call& call) : op(call.op), where(call.where), context(call.task.context) {
  for (const Object* object : call.object ? std::span(&call.object, 1) : call.more) {
    objects.push_back({object, object->given_name ? std::optional(*object->given_name) : std::nullopt});
  }
  if (call.exclusive_holder) exclusive_holder = call.exclusive_holder(*call.object);
}

SeenTask::SeenTask(const TaskRecord& task)
    : record(&task),
      identity(&task.identity),
      serial(task.serial),
      label(label_of(task)),
      ordinal(task.origin.ordinal),
      spawned(task.origin.spawned) {
  if (!task.origin.scope) return;
  scope = &task.origin.scope->node;
  scope_owner = &scope->owner->identity;
  scope_opened = task.origin.scope->opened;
}

void SeenTask::copy_read_locks(std::size_t most) {
  if (!record->own.extras) return;
  for (const auto& [lock, times] : record->own.extras->read_locks) {
    if (read_locks.size() == most) return;
    read_locks.push_back(lock);
  }
}

std::vector<SeenTask> see_still_tasks(Run& run) {
  std::vector<SeenTask> tasks;
  run.cancel_tree().for_each_task([&](TaskRecord& task) {
    bring_back(task);
    SeenTask& seen = tasks.emplace_back(task);
    seen.copy_read_locks();
    if (task.own.blocked) seen.wait.emplace(*task.own.blocked);
  });
  return tasks;
}

}  // namespace twinrun::detail
