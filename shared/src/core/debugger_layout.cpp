#include "debugger_layout.hpp"

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include <twinrun/core/call.hpp>

extern "C" {
/// A JSON object. The script may be of a later release than the program, so a key keeps its meaning.
[[gnu::used]] const char* twinrun_debugger_layout = nullptr;
}

namespace twinrun::detail {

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
      {"task.stack_size", offsetof(TaskRecord, stack_size)},
      {"task.stack_guard", offsetof(TaskRecord, own.stack_guard)},
      {"task.stack_limit", offsetof(TaskRecord, own.stack_limit)},
      {"task.blocked", offsetof(TaskRecord, own.blocked)},
      {"task.wait", offsetof(TaskRecord, wait)},
      {"task.name", offsetof(TaskRecord, origin.name)},
      {"task.spawned", offsetof(TaskRecord, origin.spawned)},
      {"call.op", offsetof(Call, op)},
      {"call.object", offsetof(Call, object)},
      {"call.where", offsetof(Call, where)},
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
