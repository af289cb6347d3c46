#include "wait_graph.hpp"

#include <algorithm>
#include <iterator>

#include <twinrun/platform/memory.hpp>
#include <twinrun/seeded/controller.hpp>

#include "scope_state.hpp"
#include "task_extras.hpp"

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
    default:
      return "object";
  }
}

}  // namespace

WaitGraph::WaitGraph(Run& run) : run_(run) {
  run.cancel_tree().for_each_task([this](const TaskRecord& task) {
    tasks_.push_back(&task);
    by_serial_.emplace(task.serial, &task);
    by_identity_.emplace(&task.identity, &task);
    if (!task.own.extras) return;
    for (const auto& [lock, times] : task.own.extras->read_locks) {
      if (Tasks& readers = readers_[lock]; readers.size() < most_readers_listed) readers.push_back(&task);
    }
  });
}

WaitGraph::Tasks WaitGraph::awaited_by(const Call& call) const {
  Tasks awaited;
  if (call.op == Op::end_scope) {
    for (const CancelNode* child = call.task.context->children.front(); child; child = child->next) {
      awaited.push_back(child->owner);
    }
  } else if (call.op == Op::join) {
    if (const auto joined = by_identity_.find(call.object); joined != by_identity_.end()) awaited = {joined->second};
  } else if (call.exclusive_holder) {
    if (const auto readers = readers_.find(call.object); readers != readers_.end()) awaited = readers->second;
    const auto holder = by_serial_.find(call.exclusive_holder(*call.object));
    if (holder != by_serial_.end()) awaited.push_back(holder->second);
  }
  return awaited;
}

bool WaitGraph::may_be_shared(const Object& object) const {
  return object.run != run_.number() || is_static_storage(&object);
}

bool WaitGraph::may_wait_for_another_run() const {
  return std::ranges::any_of(tasks_, [this](const TaskRecord* task) {
    const Call* call = task->own.blocked;
    if (!call || call->op == Op::end_scope) return false;
    if (call->op == Op::join || call->exclusive_holder) return awaited_by(*call).empty();
    return run_.used_statics() || (call->object && may_be_shared(*call->object)) ||
           std::ranges::any_of(call->more, [this](const Object* channel) { return may_be_shared(*channel); });
  });
}

void WaitGraph::record_all(trace::Execution& execution) {
  Tasks waiters;
  std::ranges::copy_if(tasks_, std::back_inserter(waiters), [](const TaskRecord* task) { return task->own.blocked; });
  record(waiters, execution);
}

// Takes away each task that awaits nobody who is left. What stays is in a cycle, or waits for one.
void WaitGraph::record_cycles(trace::Execution& execution) {
  std::unordered_map<const TaskRecord*, std::size_t> awaited_left;
  std::unordered_map<const TaskRecord*, Tasks> waiters_for;
  Tasks leaving;
  for (const TaskRecord* task : tasks_) {
    // A timeout would break the cycle.
    const bool is_stuck = run_.controller()->is_held_up(*task) && task->own.open_timeouts == 0;
    for (const TaskRecord* awaited : is_stuck ? awaited_by(*task->own.blocked) : Tasks()) {
      waiters_for[awaited].push_back(task);
      ++awaited_left[task];
    }
    if (awaited_left[task] == 0) leaving.push_back(task);
  }
  while (!leaving.empty()) {
    const TaskRecord* gone = leaving.back();
    leaving.pop_back();
    for (const TaskRecord* waiter : waiters_for[gone]) {
      if (--awaited_left[waiter] == 0) leaving.push_back(waiter);
    }
  }
  Tasks left;
  std::ranges::copy_if(tasks_, std::back_inserter(left),
                       [&](const TaskRecord* task) { return awaited_left[task] > 0; });
  if (!left.empty()) record(left, execution);
}

void WaitGraph::record(const Tasks& waiters, trace::Execution& execution) {
  name_tasks(execution.labels);
  for (const TaskRecord* task : waiters) {
    const Call& call = *task->own.blocked;
    const auto name = [&](const Object& object) { return name_of(object, call.op, execution.labels); };
    trace::Waiting waiting{.task = name(task->identity), .op = call.op, .place = {call.where.file, call.where.line}};
    for (const Object* object : call.object ? std::span(&call.object, 1) : call.more) {
      waiting.objects.push_back(name(*object));
    }
    for (const TaskRecord* awaited : awaited_by(call)) waiting.holders.push_back(name(awaited->identity));
    if (call.op == Op::join) waiting.holders = waiting.objects;
    execution.waiting.push_back(std::move(waiting));
  }
}

// A free run keeps no registry, so its names are made up here, as near to those of a trace as can be.
void WaitGraph::name_tasks(trace::Labels& labels) {
  for (const TaskRecord* task : tasks_) {
    std::string name(trace::first_task);
    if (const Controller* controller = run_.controller()) {
      name = controller->task_name(task->id);
    } else if (const ScopeState* scope = task->origin.scope) {
      const std::string& owner = names_.at(&scope->node.owner->identity);
      const std::uint32_t ordinal = task->origin.ordinal;
      name = ordinal ? trace::child_name(owner, ordinal) : owner + ".+" + std::to_string(names_.size());
      if (!run_.settings().for_oracle) name = trace::shortened(std::move(name));
    }
    labels.try_emplace(name, label_of(*task));
    names_.emplace(&task->identity, std::move(name));
  }
}

const std::string& WaitGraph::name_of(const Object& object, Op op, trace::Labels& labels) {
  const auto [entry, added] = names_.try_emplace(&object);
  if (!added) return entry->second;
  std::string label = kind_awaited_by(op);
  if (Controller* controller = run_.controller()) {
    const ObjectIndex index = controller->index_of(object);
    entry->second = controller->object_name(index);
    label = label_of(controller->objects()[index].kind, controller->objects()[index].made);
  } else {
    entry->second = trace::object_name("", names_.size() - tasks_.size());
  }
  labels.try_emplace(entry->second, object.given_name ? *object.given_name : label);
  return entry->second;
}

}  // namespace twinrun::detail
