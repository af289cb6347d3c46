#include "task_context.hpp"

namespace twinrun::runner {

std::string TaskContext::name() const {
  std::vector<std::uint32_t> ordinals;
  for (const TaskContext* task = this; task->spawner; task = task->spawner) ordinals.push_back(task->ordinal);
  std::string text(trace::first_task);
  for (; !ordinals.empty(); ordinals.pop_back()) text += trace::child_name("", ordinals.back());
  return text;
}

void TaskContext::add_labels(trace::Labels& labels) const {
  const std::string own_name = name();
  labels.insert_or_assign(own_name, std::string(label));
  for (const auto& object : objects) {
    if (object->label.empty()) continue;
    labels.insert_or_assign(trace::object_name(own_name, object->ordinal), std::string(object->label));
  }
}

void TaskContext::add_observations(std::vector<trace::Observation>& observations) const {
  const std::string own_name = name();
  for (const LoggedOperation& seen : log) {
    observations.push_back({{.task = own_name,
                             .op = seen.op,
                             .choice = seen.choice,
                             .object = trace_value(seen.object),
                             .value = is_set(seen.value) ? trace_value(seen.value) : seen.text,
                             .status = seen.status,
                             .place = {.line = seen.line}},
                            seen.began,
                            seen.ended});
  }
}

}  // namespace twinrun::runner
