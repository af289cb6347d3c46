// Walks a scenario's statements on the stack of the task that runs them.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <twinrun/core/run.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/error.hpp>
#include <twinrun/location.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/scope.hpp>

#include "expressions.hpp"
#include "panic.hpp"
#include "session.hpp"

namespace twinrun::runner {

/// How a statement was left, unless by a panic.
struct Flow {
  enum class Kind : std::uint8_t { finished, broke, continued, returned, cancelled };

  Kind kind = Kind::finished;
  Value value = Symbol::ok;  ///< What an action gives, or a function returns.

  static Flow giving(const Value& value) { return {Kind::finished, value}; }
  static Flow cancellation() { return {Kind::cancelled, Symbol::cancelled}; }
  [[nodiscard]] bool is(Kind other) const { return kind == other; }
};

/// Belongs to one task, and is made on its stack.
class Interpreter {
  using Statement = oracle::Statement;
  using Op = trace::Op;

 public:
  Interpreter(Session& session, TaskContext& task) : session_(session), task_(task), run_(detail::this_run()) {}

  /// The first task's body: the `let`s, and then `main`.
  void run_scenario();
  void release_holds() noexcept;

 private:
  struct OpenScope {
    Scope& scope;
    HandledOperations handled;  ///< Where the scope was opened, which is what its children see.
  };

  /// One call of one function.
  struct Frame {
    std::vector<Value> variables;
    OpenScope* scope = nullptr;
  };

  /// An open call or block, counted against the limits.
  class Level {
   public:
    Level(Interpreter& interpreter, std::uint32_t line, std::size_t variables = 0);
    ~Level();
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    Interpreter& interpreter_;
    std::size_t bytes_;
  };

  // statements.cpp
  void begin_task();
  void run_task(const oracle::Function& function, std::vector<Value> arguments);
  Flow call(const oracle::Function& function, std::vector<Value> arguments, std::uint32_t line);
  Flow block(const oracle::Block& statements, Frame& frame);
  Flow nested_block(const oracle::Block& statements, Frame& frame, std::uint32_t line);
  Flow execute(const Statement& statement, Frame& frame);
  Flow repeat(const Statement& loop, Frame& frame);
  Flow complete_action(const Statement& action, Frame& frame);
  Flow act(const Statement& action, Frame& frame);
  std::vector<Value> arguments_of(const Statement& call, const Frame& frame) const;
  void count_statement(std::uint32_t line);
  void check_stack(std::uint32_t line);

  // blocks.cpp
  Flow scope(const Statement& statement, Frame& frame);
  Flow spawn(const Statement& statement, Frame& frame);
  Flow shield(const Statement& statement, Frame& frame);
  Flow timeout(const Statement& statement, Frame& frame);
  Flow check(Location where);
  Flow check_outside(Flow inside, Symbol if_interrupted, Location where);
  Flow with(const Statement& statement, Frame& frame);
  Flow select(const Statement& statement, Frame& frame);

  // operations.cpp
  using Arguments = std::span<const Value>;
  Flow operate(const Statement& statement, Frame& frame);
  Flow make_object(const Statement& statement, Arguments arguments);
  Flow use_channel(oracle::Builtin builtin, Arguments arguments, Location where);
  Flow synchronise(oracle::Builtin builtin, Arguments arguments, Location where);
  Flow use_semaphore(oracle::Builtin builtin, Arguments arguments, Location where);
  Flow use_atomic(oracle::Builtin builtin, Arguments arguments, Location where);
  Flow use_task(oracle::Builtin builtin, Arguments arguments, const Frame& frame, Location where);
  Flow use_scheduler(oracle::Builtin builtin, Arguments arguments, Location where);
  Flow print(const Statement& statement, const Frame& frame);

  // locks.cpp
  Flow lock(const Hold& hold, Location where);
  Flow unlock(const Hold& hold, Location where);
  void keep(const Hold& hold);

  // other_threads.cpp
  Flow wake(const TaskValue& task, Location where);
  Flow parallel_hash(Integer count, Location where);

  // overruns.cpp
  Flow oversleep(Location where);
  Flow overflow(Location where);

  // effects.cpp
  using Answerer = detail::FunctionRef<Value(Interpreter& performer, const Value& argument)>;
  Flow handle(const Statement& statement, Frame& frame);
  Flow serve(const Statement& statement, Frame& frame);
  Flow with_handler(const Statement& statement, Frame& frame, Answerer answer);
  Value run_handler(const Statement& installer, const Value& argument, HandledOperations outside);
  Flow perform(const Statement& statement, const Value& argument);
  Flow perform_builtin(Op op, const Value& argument, Location where, detail::FunctionRef<Result<>()> operation);
  void become_resident();

  // steps.cpp
  /// Every operation goes through here. `operation` gives a value, or leaves it unset for `ok`.
  Flow step(Op op, const Value& object, const Value& offered, Location where,
            detail::FunctionRef<Result<Value>()> operation);
  void count_step();
  void begin_step(Op op, const Value& object, const Value& offered, Location where);
  void end_step(trace::Status status, const Value& received = {});
  [[nodiscard]] std::chrono::nanoseconds duration_of(Integer milliseconds) const;
  [[nodiscard]] Pace::Timer note_timer(std::chrono::nanoseconds duration) const;

  [[nodiscard]] Environment in(const Frame& frame) const { return {frame.variables, session_.constants}; }
  [[nodiscard]] Location location_of(oracle::Position position) const {
    return {session_.scenario.file.c_str(), position.line, position.column};
  }

  Session& session_;
  TaskContext& task_;
  detail::Run& run_;
};

/// Gives a variable another value for a while.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  ~Override() { variable_ = before_; }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;

 private:
  T& variable_;
  T before_;
};

/// The result of an operation that gives no value, in the form that `Interpreter::step` takes.
inline Result<Value> valueless(Result<> result = {}) {
  return result ? Result<Value>() : Result<Value>(std::unexpect, result.error());
}

}  // namespace twinrun::runner
