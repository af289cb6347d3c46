// An execution of the machine that is held to a free run's logs.
#pragma once

#include <cstdint>
#include <vector>

#include <twinrun/trace/execution.hpp>

#include "../machine/machine.hpp"
#include "logs.hpp"

namespace twinrun::oracle {

/// How far an execution has got through the logs.
struct LogPosition {
  State state;
  std::vector<std::uint32_t> finished;  ///< For each log.
  std::vector<TaskId> live;
  std::vector<TaskId> spent;  ///< Of a run that was cut off: tasks that have finished the one operation past their log.
  std::size_t due = 0;        ///< The first entry of `Logs::in_order` that is not finished.
  std::size_t printed = 0;
};

class Reenactment {
 public:
  Reenactment(Machine& machine, const Logs& logs, const trace::Outcome& outcome)
      : machine_(machine), logs_(logs), outcome_(outcome) {}

  [[nodiscard]] LogPosition start() const;

  /// What the task logged next; null if its log has run out.
  const LogEntry* next_entry(const LogPosition& progress, TaskId id);
  /// The unfinished operation that ended first; null if all are finished.
  [[nodiscard]] const LogEntry* due_entry(const LogPosition& progress) const;

  /// Appends the task's moves that agree with its log, but for those that no explanation needs.
  void add_agreeing_moves(const LogPosition& progress, TaskId id, std::vector<Move>& moves);
  /// Whether taking an agreeing move now rules out no explanation.
  bool is_safe(const LogPosition& progress, const Move& move);
  /// False if a task that it wakes logged something else.
  bool take(LogPosition& progress, const Move& move);
  [[nodiscard]] bool is_explained(const LogPosition& progress) const;
  [[nodiscard]] bool is_cut_off() const { return outcome_.verdict == Verdict::livelock; }

  /// Whether the move is, or is part of, an operation that its task would log.
  static bool is_logged(const State& state, const Move& move);

 private:
  std::uint32_t log_of(const Task& task);
  bool agrees(const LogPosition& progress, Move& move);
  bool may_block(const LogPosition& progress, const Move& move, const trace::Event& logged);
  void finish(LogPosition& progress, TaskId id);

  Machine& machine_;
  const Logs& logs_;
  const trace::Outcome& outcome_;
  std::vector<std::uint32_t> logs_by_name_;
};

}  // namespace twinrun::oracle
