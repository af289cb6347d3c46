#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <twinrun/detail/object.hpp>
#include <twinrun/seeded/strategy.hpp>

namespace twinrun::detail {

/// The tasks and objects of a seeded run, named by who made them and in what order.
class Registry {
 public:
  /// What every `print` writes.
  static constexpr ObjectIndex output = 0;

  Registry(std::uint32_t run, bool shortens_names);

  TaskIndex add_task(TaskIndex parent, const Object& identity, Location spawned);
  void add_object(const Object& object, TaskIndex maker, const char* kind, Location made);
  /// Adopts an object that was made outside this run.
  ObjectIndex index_of(const Object& object) {
    if (object.run != run_) [[unlikely]]
      add_object(object, no_index, "object", {"", 0});
    return object.index;
  }
  /// An adopted object does not say what it is, but its use may.
  void set_kind(ObjectIndex object, const char* kind) { objects_[object].kind = kind; }
  /// Notes what `set_name` was given.
  void rename(const Object& object);

  const std::map<ObjectIndex, std::string>& given_names() const { return given_names_; }
  const std::vector<TaskFacts>& tasks() const { return tasks_; }
  const std::vector<ObjectFacts>& objects() const { return objects_; }
  std::string task_name(TaskIndex task) const { return object_name(tasks_[task].object); }
  std::string object_name(ObjectIndex object) const;

 private:
  struct Counts {
    std::uint32_t children = 0;
    std::uint32_t objects = 0;
  };
  ObjectIndex enrol(const Object& object, const ObjectFacts& facts);
  /// Those of all earlier objects must be known.
  std::string spell_name(const ObjectFacts& facts) const;

  std::uint32_t run_;
  bool shortens_names_;
  std::map<ObjectIndex, std::string> given_names_;
  std::uint32_t outsiders_ = 0;
  std::vector<TaskFacts> tasks_;
  std::vector<Counts> counts_;
  std::vector<ObjectFacts> objects_;
  mutable std::vector<std::string> names_;  ///< Of the first objects, as far as anyone has asked.
};

}  // namespace twinrun::detail
