#include <twinrun/backend/random.hpp>
#include <twinrun/seeded/registry.hpp>

namespace twinrun::detail {

Registry::Registry(std::uint32_t run, bool shortens_names) : run_(run), shortens_names_(shortens_names) {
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

[[gnu::noinline]] void Registry::add_object(const Object& object, TaskIndex maker, const char* kind, Location made) {
  const std::uint32_t ordinal = ++(maker == no_index ? outsiders_ : counts_[maker].objects);
  const std::uint64_t key = combine(maker == no_index ? 0 : tasks_[maker].key, 2 * std::uint64_t{ordinal} + 1);
  enrol(object, {key, maker, ordinal, kind, made});
}

ObjectIndex Registry::enrol(const Object& object, const ObjectFacts& facts) {
  object.run = run_;
  object.index = static_cast<ObjectIndex>(objects_.size());
  objects_.push_back(facts);
  if (object.given_name) [[unlikely]]
    rename(object);
  return object.index;
}

void Registry::rename(const Object& object) {
  // One that was made outside the run brings its name along at its first use.
  if (object.run == run_) given_names_[object.index] = *object.given_name;
}

std::string Registry::object_name(ObjectIndex object) const {
  if (names_.empty()) {
    names_.reserve(objects_.capacity());
    names_.emplace_back(objects_[output].kind);
  }
  while (names_.size() <= object) names_.push_back(spell_name(objects_[names_.size()]));
  return names_[object];
}

std::string Registry::spell_name(const ObjectFacts& facts) const {
  if (facts.maker == no_index) return trace::object_name("outside", facts.ordinal);
  const TaskFacts& maker = tasks_[facts.maker];
  if (facts.ordinal != 0) return trace::object_name(names_[maker.object], facts.ordinal);
  if (maker.parent == no_index) return std::string(trace::first_task);
  std::string name = trace::child_name(names_[tasks_[maker.parent].object], maker.ordinal);
  return shortens_names_ ? trace::shortened(std::move(name)) : name;
}

}  // namespace twinrun::detail
