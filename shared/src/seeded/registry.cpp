#include <atomic>
#include <ranges>

#include <twinrun/detail/value_text.hpp>
#include <twinrun/seam/controller.hpp>
#include <twinrun/seam/random.hpp>
#include <twinrun/seam/registry.hpp>

namespace twinrun::detail {
namespace {

std::uint32_t new_run_number() {
  static constinit std::atomic<std::uint32_t> latest = 0;
  const std::uint32_t number = ++latest;
  return number != 0 ? number : ++latest;
}

}  // namespace

Object::Object(const char* kind, Location where) {
  const TaskRecord* task = sync::current_task();
  if (task && task->controller) task->controller->add_object(*this, *task, kind, where);
}

std::string quoted_text(std::string_view text) { return trace::quote(text); }

std::string label_of(const char* kind, Location where) {
  if (where.line == 0) return kind;
  const std::string_view path = where.file;
  return std::string(kind) + " (" + std::string(path.substr(path.rfind('/') + 1)) + ':' + std::to_string(where.line) +
         ')';
}

std::string label_of(const TaskRecord& task) { return task.name.empty() ? label_of("task", task.spawned) : task.name; }

Registry::Registry() : run_(new_run_number()) {
  constexpr std::size_t usual_tasks = 8;
  tasks_.reserve(usual_tasks);
  counts_.reserve(usual_tasks);
  objects_.reserve(2 * usual_tasks);
  objects_.push_back({.key = 0, .maker = no_index, .ordinal = 0, .kind = "output", .made = {"", 0}});
}

TaskIndex Registry::add_task(TaskIndex parent, const Object& identity, Location spawned) {
  const auto index = static_cast<TaskIndex>(tasks_.size());
  const std::uint32_t ordinal = parent == no_index ? 0 : ++counts_[parent].children;
  const std::uint64_t key = combine(parent == no_index ? 1 : tasks_[parent].key, 2 * std::uint64_t{ordinal});
  tasks_.push_back({key, parent, ordinal, enrol(identity, {key, index, 0, "task", spawned}), spawned});
  counts_.emplace_back();
  return index;
}

void Registry::add_object(const Object& object, TaskIndex maker, const char* kind, Location made) {
  const std::uint32_t ordinal = ++(maker == no_index ? outsiders_ : counts_[maker].objects);
  const std::uint64_t key = combine(maker == no_index ? 0 : tasks_[maker].key, 2 * std::uint64_t{ordinal} + 1);
  enrol(object, {key, maker, ordinal, kind, made});
}

ObjectIndex Registry::enrol(const Object& object, const ObjectFacts& facts) {
  object.run = run_;
  object.index = static_cast<ObjectIndex>(objects_.size());
  objects_.push_back(facts);
  return object.index;
}

std::string Registry::task_name(TaskIndex task) const {
  std::vector<std::uint32_t> ordinals;
  for (; tasks_[task].parent != no_index; task = tasks_[task].parent) ordinals.push_back(tasks_[task].ordinal);
  std::string name(trace::first_task);
  for (const std::uint32_t ordinal : std::views::reverse(ordinals)) name += trace::child_name("", ordinal);
  return name;
}

std::string Registry::object_name(ObjectIndex object) const {
  const ObjectFacts& facts = objects_[object];
  if (object == output) return facts.kind;
  if (facts.maker == no_index) return trace::object_name("outside", facts.ordinal);
  return facts.ordinal == 0 ? task_name(facts.maker) : trace::object_name(task_name(facts.maker), facts.ordinal);
}

}  // namespace twinrun::detail
