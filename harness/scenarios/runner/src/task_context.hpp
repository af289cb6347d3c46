#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/task.hpp>
#include <twinrun/trace/execution.hpp>

#include "value.hpp"

namespace twinrun::runner {

/// An operation in a task's log. It becomes text only after the run, so that logging hardly disturbs the timing.
struct LoggedOperation {
  trace::Op op = trace::Op::yield;
  Value object{};
  Value value{};
  std::string text{};  ///< In place of a value: a function's name, or a quoted line.
  std::optional<std::uint64_t> choice{};
  trace::Status status = trace::Status::ok;
  std::uint32_t line = 0;
  std::uint64_t began = 0;
  std::uint64_t ended = 0;
};

struct Hold {
  Value lock;
  bool shared = false;
  bool operator==(const Hold&) const = default;
};

/// The operations that a handler takes the place of, a bit for each.
using HandledOperations = std::uint8_t;

/// What the runner keeps of one task. The first group is set by its spawner, and the rest is the task's own.
struct TaskContext {
  const TaskContext* spawner = nullptr;
  std::uint32_t ordinal = 0;
  std::string_view label;
  TaskHandle spawners_handle;

  TaskHandle own_handle;
  Value result = Symbol::ok;
  std::uint32_t children_made = 0;
  std::uint32_t objects_made = 0;
  std::vector<std::unique_ptr<Object>> objects;
  std::vector<Hold> holds;  ///< Earliest first.

  /// The duration of its innermost timeout, unless a shield hides that.
  std::optional<std::chrono::nanoseconds> timeout;

  HandledOperations handled = 0;
  Value effect_argument;  ///< Of the handled operation under way, as the scenario gave it.
  bool resident = false;  ///< Whether `Session::resident` has been set for this task.

  std::uint64_t depth = 0;
  std::uint64_t idle_steps = 0;
  std::uint64_t statements = 0;
  std::uintptr_t stack_floor = 0;

  std::optional<LoggedOperation> under_way;
  std::vector<LoggedOperation> log;

  [[nodiscard]] std::string name() const;
  void add_labels(trace::Labels& labels) const;
  /// Their places have only a line, since the file is the same for all.
  void add_observations(std::vector<trace::Observation>& observations) const;
};

}  // namespace twinrun::runner
