#include "deadlock.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include <twinrun/core/call.hpp>
#include <twinrun/seeded/controller.hpp>

#include "scope_state.hpp"

namespace twinrun::detail {
namespace {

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

/// A free run keeps no registry, so its names are made up here, as near to those of a trace as can be.
class WaitRecorder {
 public:
  WaitRecorder(Run& run, trace::Execution& execution) : controller_(run.controller()), execution_(execution) {
    run.cancel_tree().for_each_task([this](TaskRecord& task) { add_task(task); });
  }

  void record() {
    for (const TaskRecord* task : tasks_) {
      if (task->own.blocked) execution_.waiting.push_back(describe(*task->own.blocked));
    }
  }

 private:
  void add_task(const TaskRecord& task) {
    std::string name(trace::first_task);
    if (controller_) {
      name = controller_->task_name(task.id);
    } else if (task.origin.scope) {
      const std::string& owner = name_of(*task.origin.scope->node.owner);
      name = task.origin.ordinal ? trace::child_name(owner, task.origin.ordinal)
                                 : owner + ".+" + std::to_string(tasks_.size());
    }
    execution_.labels.try_emplace(name, label_of(task));
    names_.emplace(&task.identity, std::move(name));
    tasks_.push_back(&task);
  }

  const std::string& name_of(const TaskRecord& task) const { return names_.at(&task.identity); }

  const std::string& name_of(const Object& object, Op op) {
    const auto [entry, added] = names_.try_emplace(&object);
    if (added && controller_) {
      const ObjectIndex index = controller_->index_of(object);
      const ObjectFacts& facts = controller_->objects()[index];
      entry->second = controller_->object_name(index);
      execution_.labels.try_emplace(entry->second, label_of(facts.kind, facts.made));
    } else if (added) {
      entry->second = trace::object_name("", names_.size() - tasks_.size());
      execution_.labels.try_emplace(entry->second, kind_awaited_by(op));
    }
    return entry->second;
  }

  const std::vector<std::string>& holders_of(const Call& call) {
    const auto [entry, added] = holders_.try_emplace(call.object);
    if (!added) return entry->second;
    for (const TaskRecord* task : tasks_) {
      if (call.held_by(*call.object, *task)) entry->second.push_back(name_of(*task));
    }
    return entry->second;
  }

  trace::Waiting describe(const Call& call) {
    trace::Waiting waiting{.task = name_of(call.task), .op = call.op, .place = {call.where.file, call.where.line}};
    if (call.object) {
      waiting.objects.push_back(name_of(*call.object, call.op));
    } else {
      for (const Object* channel : call.more) waiting.objects.push_back(name_of(*channel, call.op));
    }
    if (call.op == Op::join) {
      waiting.holders = waiting.objects;
    } else if (call.op == Op::end_scope) {
      for (const CancelNode* child = call.task.context->children.front(); child; child = child->next) {
        waiting.holders.push_back(name_of(*child->owner));
      }
    } else if (call.object && call.held_by) {
      waiting.holders = holders_of(call);
    }
    return waiting;
  }

  Controller* controller_;
  trace::Execution& execution_;
  std::vector<const TaskRecord*> tasks_;
  std::unordered_map<const Object*, std::string> names_;
  std::unordered_map<const Object*, std::vector<std::string>> holders_;
};

constexpr std::size_t most_listed = 20;

std::string list_names(std::span<const std::string> names, const trace::Labels& labels) {
  std::string text;
  for (const std::string& name : names.first(std::min(names.size(), most_listed))) {
    if (!text.empty()) text += ", ";
    const auto label = labels.find(name);
    if (label != labels.end() && label->second != name) text += label->second + ' ';
    text += name;
  }
  return names.size() > most_listed ? text + " and more" : text;
}

}  // namespace

void record_waits(Run& run, trace::Execution& execution) { WaitRecorder(run, execution).record(); }

std::string describe_deadlock(const trace::Execution& execution) {
  std::string text = "deadlock: every task is blocked";
  const std::span<const trace::Waiting> all = execution.waiting;
  for (const trace::Waiting& waiting : all.first(std::min(all.size(), most_listed))) {
    text += "\n  " + list_names({&waiting.task, 1}, execution.labels) + " waits ";
    if (waiting.op == Op::end_scope) {
      text += "at the end of a scope for " + list_names(waiting.holders, execution.labels);
    } else {
      text.append("in ").append(to_string(waiting.op));
      if (!waiting.objects.empty()) text += " for " + list_names(waiting.objects, execution.labels);
      if (!waiting.holders.empty() && waiting.op != Op::join) {
        text += ", held by " + list_names(waiting.holders, execution.labels);
      }
    }
    if (waiting.place.line != 0) text += ", at " + waiting.place.file + ':' + std::to_string(waiting.place.line);
  }
  if (all.size() > most_listed) text += "\n  and " + std::to_string(all.size() - most_listed) + " more";
  return text;
}

}  // namespace twinrun::detail
