// Copies of what reports say about a task. They stay valid when the task moves on or ends, so the addresses in them
// only tell things apart.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/core/call.hpp>

namespace twinrun::detail {

struct SeenObject {
  const Object* address;
  std::optional<std::string> given_name;
};

struct SeenWait {
  /// The task must not leave the call meanwhile.
  explicit SeenWait(const Call& call);

  Op op;
  Location where;
  std::vector<SeenObject> objects;
  std::optional<std::uint64_t> exclusive_holder;  ///< Set for a lock: a serial, or 0.
  const CancelNode* context;                      ///< At the end of a scope, that scope.
};

struct SeenTask {
  /// Copies only what never changes. The task must be in its scope meanwhile.
  explicit SeenTask(const TaskRecord& task);
  /// The task must not run meanwhile. Only the first `most` are copied, so this need not allocate.
  void copy_read_locks(std::size_t most = SIZE_MAX);

  const TaskRecord* record;
  const Object* identity;
  std::uint64_t serial;
  std::string label;
  std::uint32_t ordinal;
  Location spawned;
  // Null for the first task.
  const CancelNode* scope = nullptr;
  const Object* scope_owner = nullptr;
  Location scope_opened{"", 0};

  std::optional<SeenWait> wait;
  std::vector<const Object*> read_locks;
};

/// Every task, parents first. Nothing in the run may move meanwhile.
std::vector<SeenTask> see_still_tasks(Run& run);

}  // namespace twinrun::detail
