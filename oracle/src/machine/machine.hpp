// The meaning of a scenario: which moves a state allows (moves.cpp), what each does to what is shared (transition.cpp),
// and how a task gets from one step to its next (interpreter.cpp).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/trace/event.hpp>

#include "names.hpp"
#include "program.hpp"
#include "state.hpp"

namespace twinrun::oracle {

/// Appends what a task can do next, timers apart. A `choose` comes once, with the result 0: see `count_choices`.
void add_steps(const CompiledScenario& program, const State& state, TaskId id, std::vector<Move>& moves);
/// The firing of a task's timer `k`, if that is armed.
std::optional<Move> timer_move(const State& state, TaskId id, std::uint64_t k);
/// Appends all that a task can do next.
void add_moves(const CompiledScenario& program, const State& state, TaskId id, std::vector<Move>& moves);
/// How many results a move stands for: `n` for `choose(n)`, and otherwise 1.
std::int64_t count_choices(const State& state, const Move& move);

/// Whether the task's next step has one result, which no other step can change, and takes nothing away from any other
/// task. Taking such a step at once loses no outcome.
bool stands_before_local_step(const CompiledScenario& program, const State& state, TaskId id);

/// Whether the value in a step's line is its argument, as against its result.
inline bool shows_argument(Op op) {
  return op == Op::send || op == Op::try_send || op == Op::store || op == Op::print || op == Op::roam ||
         op == Op::spawn || op == Op::acquire || op == Op::release;
}

/// The select that a task stands before or is blocked in.
inline const Instruction& select_of(const CompiledScenario& program, const Task& task) {
  return program.code[task.strand.top().pc];
}

/// What has occurred in any state that a machine has run.
struct Occurred {
  bool cancellation = false;
  bool failing_task = false;
  bool timers = false;
  std::uint64_t instructions = 0;
};

/// Takes moves. One machine serves all the states of one search.
class Machine {
 public:
  explicit Machine(const CompiledScenario& compiled) : program(compiled) {}

  State start();

  /// Takes a move that the state allows, and runs the tasks concerned up to their next steps. Gives the wake-ups, which
  /// last until the next call.
  const std::vector<Move>& take(State& state, const Move& move);

  /// Like `take`, and appends the step and its wake-ups to a trace.
  void record(State& state, const Move& move, trace::Trace& events);

  /// A step as seen in the state before it, or a wake-up as seen in the state after.
  trace::Event event(const State& state, const Move& move);
  std::string text(const State& state, Value value);

  void enforce(Limit limit, std::uint64_t used, std::uint32_t line) const {
    if (used > program.limits.*limit) exceeded(limit, line);
  }

  const CompiledScenario& program;
  Names names;
  Occurred occurred;
  std::vector<Value> arguments;  ///< Of the instruction being run; kept here to save allocations.

 private:
  [[noreturn]] void exceeded(Limit limit, std::uint32_t line) const;

  std::vector<Move> wakes_;
};

}  // namespace twinrun::oracle
