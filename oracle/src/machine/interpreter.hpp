#pragma once

#include <cstdint>
#include <span>

#include "machine.hpp"

namespace twinrun::oracle {

/// Runs one task from one step up to its next. It touches nothing that another task can see.
class Interpreter {
 public:
  Interpreter(Machine& machine, State& state, TaskId id)
      : machine_(machine), program_(machine.program), state_(state), id_(id), task_(state.edit_task(id)) {}

  void start(std::uint32_t routine, std::span<const Value> arguments, const OpenBlock& root);
  /// `result` is the task's own step, or its wake-up.
  void resume(const Move& result);

 private:
  // interpreter.cpp: statements, and what follows a step.
  void run();
  void execute(const Instruction& instruction);
  bool evaluate_arguments(const Instruction& instruction);
  void execute_block(const Instruction& instruction);
  void begin_select(const Instruction& instruction);
  void proceed(const Step& step, const Move& result);
  [[nodiscard]] Value result_of(const Step& step, const Move& result) const;
  void stand(Step step);
  void conclude(Value value = Value::of(Symbol::ok));
  OpenBlock& open(OpenBlock::Kind kind);
  OpenBlock& enter(OpenBlock::Kind kind);
  void push_frame(std::uint32_t routine, std::span<const Value> arguments);
  void pop_frame();
  void hold_bytes(std::size_t bytes);
  [[nodiscard]] const Instruction& current() const { return program_.code[frame_->pc]; }

  // operations.cpp: builtins and effects.
  void operate(const Instruction& instruction);
  void begin_step(const Instruction& instruction);
  Value make_object(Value::Kind kind, std::int64_t number);
  Value printed_line();
  [[nodiscard]] BlockPlace find_handler(std::uint32_t effect) const;
  [[nodiscard]] Value scope_index(const Instruction& instruction) const;
  void perform(BlockPlace handler, Value argument);
  void call_handler(std::uint32_t routine, Value argument, BlockPlace handlers);
  void take_answer(Value answer);
  void begin_serve(const Instruction& instruction);

  // unwinding.cpp: the ways out of a block.
  void raise(Leaving::Kind kind);
  void unwind();
  void end_task();
  void leave_call();
  void leave_statement();
  void go_on_leaving(Then then, const Move& result);
  void check_outside(Symbol if_interrupted);

  Machine& machine_;
  const CompiledScenario& program_;
  State& state_;
  TaskId id_;
  Task& task_;
  Frame* frame_ = nullptr;  ///< The innermost, unless the task has left them all.
  std::uint32_t line_ = 0;
  std::uint64_t statements_ = 0;  ///< Since the task's last step.
  bool standing_ = false;
};

}  // namespace twinrun::oracle
