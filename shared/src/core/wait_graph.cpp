#include "wait_graph.hpp"

#include <algorithm>
#include <utility>

#include <twinrun/platform/memory.hpp>
#include <twinrun/seeded/controller.hpp>

#include "deadlock_text.hpp"

namespace twinrun::detail {
namespace {

/// Each waiter of a lock lists its readers, which would be quadratic with many of both.
constexpr std::size_t most_readers_listed = 64;

const char* kind_awaited_by(Op op) {
  switch (op) {
    case Op::send:
    case Op::recv:
    case Op::select:
      return "channel";
    case Op::lock:
    case Op::read_lock:
    case Op::relock:
      return "lock";
    case Op::acquire:
      return "semaphore";
    case Op::wait:
      return "condvar";
    case Op::connect:
    case Op::accept:
    case Op::read:
    case Op::write:
      return "socket";
    default:
      return "object";
  }
}

}  // namespace

WaitGraph::WaitGraph(Run& run) : WaitGraph(see_still_tasks(run)) {
  controller_ = run.controller();
  shortens_names_ = !run.settings().for_oracle;
}

WaitGraph::WaitGraph(std::vector<SeenTask> tasks) : tasks_(std::move(tasks)) {
  for (const SeenTask& task : tasks_) {
    by_serial_.emplace(task.serial, &task);
    // A task that ended after it was seen may have left its address to a later one.
    by_identity_[task.identity] = &task;
    scope_owners_.push_back(task.scope ? by_identity_.at(task.scope_owner) : nullptr);
    by_scope_[task.scope].push_back(&task);
    for (const Object* lock : task.read_locks) {
      if (Tasks& readers = readers_[lock]; readers.size() < most_readers_listed) readers.push_back(&task);
    }
  }
}

WaitGraph::Tasks WaitGraph::awaited_by(const SeenWait& wait) const {
  Tasks awaited;
  const Object* object = wait.objects.empty() ? nullptr : wait.objects.front().address;
  if (wait.op == Op::end_scope) {
    if (const auto children = by_scope_.find(wait.context); children != by_scope_.end()) awaited = children->second;
  } else if (wait.op == Op::join) {
    if (const auto joined = by_identity_.find(object); joined != by_identity_.end()) awaited = {joined->second};
  } else if (wait.exclusive_holder) {
    if (const auto readers = readers_.find(object); readers != readers_.end()) awaited = readers->second;
    const auto holder = by_serial_.find(*wait.exclusive_holder);
    if (holder != by_serial_.end()) awaited.push_back(holder->second);
  }
  return awaited;
}

bool WaitGraph::may_wait_for_another_run(const Run& run) const {
  const auto may_be_shared = [&](const Object* object) {
    return object->run != run.number() || is_static_storage(object);
  };
  return std::ranges::any_of(tasks_, [&](const SeenTask& task) {
    if (!task.wait || task.wait->op == Op::end_scope) return false;
    if (task.wait->op == Op::join || task.wait->exclusive_holder) {
      // A waiter that holds its lock has been handed it by another run, whose wake-up is on its way.
      const Tasks awaited = awaited_by(*task.wait);
      return awaited.empty() || awaited.front() == &task;
    }
    const Call& call = *task.record->own.blocked;
    return run.used_statics() || (call.object && may_be_shared(call.object)) ||
           std::ranges::any_of(call.more, may_be_shared);
  });
}

void WaitGraph::record_all(trace::Execution& execution) {
  Tasks waiters;
  for (const SeenTask& task : tasks_) {
    if (task.wait) waiters.push_back(&task);
  }
  record(waiters, execution);
}

// Takes away each task that awaits nobody who is left. What stays is in a cycle, or waits for one.
void WaitGraph::record_cycles(trace::Execution& execution) {
  std::unordered_map<const SeenTask*, std::size_t> awaited_left;
  std::unordered_map<const SeenTask*, Tasks> waiters_for;
  Tasks leaving;
  for (const SeenTask& task : tasks_) {
    // A timeout would break the cycle, but nothing ends the wait to get a condition's mutex back.
    const bool is_stuck =
        controller_->is_held_up(*task.record) && (task.record->own.open_timeouts == 0 || task.wait->op == Op::relock);
    for (const SeenTask* awaited : is_stuck ? awaited_by(*task.wait) : Tasks()) {
      waiters_for[awaited].push_back(&task);
      ++awaited_left[&task];
    }
    if (awaited_left[&task] == 0) leaving.push_back(&task);
  }
  while (!leaving.empty()) {
    const SeenTask* gone = leaving.back();
    leaving.pop_back();
    for (const SeenTask* waiter : waiters_for[gone]) {
      if (--awaited_left[waiter] == 0) leaving.push_back(waiter);
    }
  }
  Tasks left;
  for (const SeenTask& task : tasks_) {
    if (awaited_left[&task] > 0) left.push_back(&task);
  }
  if (!left.empty()) record(left, execution);
}

std::string WaitGraph::describe_long_waits() {
  constexpr std::size_t most_described = 4;
  trace::Labels labels;
  name_tasks(labels);
  std::string text;
  std::size_t count = 0;
  for (const SeenTask& task : tasks_) {
    const bool is_long = 2 * controller_->steps_without(*task.record) > controller_->steps_taken();
    if (!is_long || !controller_->is_held_up(*task.record)) continue;
    if (task.wait->op == Op::end_scope || task.wait->op == Op::join || task.wait->op == Op::sleep) continue;
    if (++count <= most_described) text += "\n  " + describe_wait(wait_of(task, labels), labels);
  }
  if (count > most_described) text += "\n  and " + std::to_string(count - most_described) + " more";
  return count == 0 ? "" : "These tasks have waited for most of the run, and may be waiting for each other:" + text;
}

void WaitGraph::record(const Tasks& waiters, trace::Execution& execution) {
  name_tasks(execution.labels);
  for (const SeenTask* task : waiters) execution.waiting.push_back(wait_of(*task, execution.labels));
}

trace::Waiting WaitGraph::wait_of(const SeenTask& task, trace::Labels& labels) {
  const SeenWait& wait = *task.wait;
  trace::Waiting waiting{.task = name_of(task), .op = wait.op, .place = {wait.where.file, wait.where.line}};
  for (const SeenObject& object : wait.objects) waiting.objects.push_back(name_of(object, wait.op, labels));
  for (const SeenTask* awaited : awaited_by(wait)) waiting.holders.push_back(name_of(*awaited));
  if (wait.op == Op::join) waiting.holders = waiting.objects;
  return waiting;
}

// With no registry to ask, the names are made up here, as near to those of a trace as can be.
void WaitGraph::name_tasks(trace::Labels& labels) {
  for (const SeenTask& task : tasks_) {
    std::string name(trace::first_task);
    if (controller_) {
      name = controller_->task_name(task.record->id);
    } else if (task.scope) {
      const std::string& owner = name_of_scope_owner(task);
      name = task.ordinal ? trace::child_name(owner, task.ordinal) : owner + ".+" + std::to_string(task_names_.size());
      if (shortens_names_) name = trace::shortened(std::move(name));
    }
    labels.try_emplace(name, task.label);
    task_names_.push_back(std::move(name));
  }
}

const std::string& WaitGraph::name_of(const SeenObject& object, Op op, trace::Labels& labels) {
  if (const auto task = by_identity_.find(object.address); task != by_identity_.end()) return name_of(*task->second);
  const auto [entry, added] = object_names_.try_emplace(object.address);
  if (!added) return entry->second;
  std::string label = kind_awaited_by(op);
  if (controller_) {
    const ObjectIndex index = controller_->index_of(*object.address);
    entry->second = controller_->object_name(index);
    label = label_of(controller_->objects()[index].kind, controller_->objects()[index].made);
  } else {
    entry->second = trace::object_name("", object_names_.size());
  }
  labels.try_emplace(entry->second, object.given_name.value_or(label));
  return entry->second;
}

}  // namespace twinrun::detail
