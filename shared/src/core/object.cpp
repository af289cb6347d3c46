#include <twinrun/detail/object.hpp>
#include <twinrun/detail/value_text.hpp>
#include <twinrun/seeded/controller.hpp>

namespace twinrun::detail {

Object::Object(const char* kind, Location where) {
  const TaskRecord* task = current_task();
  if (!task) return;
  run = task->run->number();
  if (task->controller) task->controller->add_object(*this, *task, kind, where);
}

void Object::set_name(std::string_view name) {
  given_name = std::make_unique<const std::string>(name);
  if (const TaskRecord* task = current_task(); task && task->traced) task->controller->rename(*this);
}

std::string quoted_text(std::string_view text) { return trace::quote(text); }

std::string label_of(const char* kind, Location where) {
  if (where.line == 0) return kind;
  const std::string_view path = where.file;
  return std::string(kind) + " (" + std::string(path.substr(path.rfind('/') + 1)) + ':' + std::to_string(where.line) +
         ')';
}

std::string label_of(const TaskRecord& task) {
  return task.origin.name.empty() ? label_of("task", task.origin.spawned) : task.origin.name;
}

}  // namespace twinrun::detail
