#include "debugger_layout.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include <twinrun/core/call.hpp>
#include <twinrun/mutex.hpp>
#include <twinrun/rwlock.hpp>

extern "C" {
/// A JSON object. The script may be of a later release than the program, so a key keeps its meaning.
[[gnu::used]] const char* twinrun_debugger_layout = nullptr;
}

namespace twinrun::detail {

std::uintptr_t holder_offset(const RawMutex*);
std::uintptr_t holder_offset(const RawRwLock*);

/// Who holds a lock is private, but an explicit instantiation may name any member. In the Itanium ABI, a pointer to a
/// member is its offset.
template <class Lock, auto member>
struct HolderField {
  friend std::uintptr_t holder_offset(const Lock*) { return std::bit_cast<std::uintptr_t>(member); }
};
template struct HolderField<RawMutex, &RawMutex::word_>;
template struct HolderField<RawRwLock, &RawRwLock::writer_>;

// None of these types has a virtual base, which is all that `offsetof` needs in practice.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

// A List and a std::string each begin with the address of their first item.
void publish_layout_for_debugger(const List<LiveRun>& runs) {
  const std::initializer_list<std::pair<const char*, std::uintptr_t>> numbers = {
      {"runs", reinterpret_cast<std::uintptr_t>(&runs)},
      {"open_wait", open_wait},
      {"run.next", offsetof(LiveRun, next)},
      {"run.tasks", offsetof(LiveRun, tasks)},
      {"node.next", offsetof(CancelNode, next)},
      {"node.children", offsetof(CancelNode, children)},
      {"node.owner", offsetof(CancelNode, owner)},
      {"task.root", offsetof(TaskRecord, root)},
      {"task.controller", offsetof(TaskRecord, controller)},
      {"task.saved_context", offsetof(TaskRecord, saved_context)},
      {"task.has_compact_stack", offsetof(TaskRecord, has_compact_stack)},
      {"task.stack_size", offsetof(TaskRecord, stack_size)},
      {"task.stack_guard", offsetof(TaskRecord, own.stack_guard)},
      {"task.stack_limit", offsetof(TaskRecord, own.stack_limit)},
      {"task.blocked", offsetof(TaskRecord, own.blocked)},
      {"task.wait", offsetof(TaskRecord, wait)},
      {"task.name", offsetof(TaskRecord, origin.name)},
      {"task.spawned", offsetof(TaskRecord, origin.spawned)},
      {"task.serial", offsetof(TaskRecord, serial)},
      {"call.op", offsetof(Call, op)},
      {"call.object", offsetof(Call, object)},
      {"call.where", offsetof(Call, where)},
      {"call.exclusive_holder", offsetof(Call, exclusive_holder)},
      {"mutex.word", holder_offset(static_cast<const RawMutex*>(nullptr))},
      {"rwlock.writer", holder_offset(static_cast<const RawRwLock*>(nullptr))},
      {"object.given_name", offsetof(Object, given_name)},
      {"location.file", offsetof(Location, file)},
      {"location.line", offsetof(Location, line)},
  };
  static std::string& json = *new std::string("{");
  for (const auto& [key, number] : numbers) json += trace::quote(key) + ": " + std::to_string(number) + ", ";
  json += R"("ops": [)";
  for (int op = 0; op <= std::to_underlying(Op::wake); ++op) {
    json += (op == 0 ? "" : ", ") + trace::quote(to_string(static_cast<Op>(op)));
  }
  json += "]}";
  twinrun_debugger_layout = json.c_str();
}

#pragma GCC diagnostic pop

}  // namespace twinrun::detail
