// Scopes, shields, timeouts, `with` and `select`.
#include <optional>

#include <twinrun/cancellation.hpp>
#include <twinrun/select.hpp>

#include "interpreter.hpp"

namespace twinrun::runner {

Flow Interpreter::scope(const Statement& statement, Frame& frame) {
  const Location where = location_of(statement.position);
  const Flow inside = twinrun::scope(
      [&](Scope& opened) {
        OpenScope open{opened, task_.handled};
        const Override innermost(frame.scope, &open);
        return nested_block(statement.body, frame, where.line);
      },
      where);
  return check_outside(inside, Symbol::ok, where);
}

Flow Interpreter::spawn(const Statement& statement, Frame& frame) {
  const Location where = location_of(statement.position);
  const oracle::Function& function = session_.scenario.functions[statement.function];
  std::vector<Value> arguments = arguments_of(statement, frame);
  TaskContext& child = session_.add_task(task_, function.name, where.line);
  child.handled = frame.scope->handled;
  const TaskValue task{&child, &child.spawners_handle};

  step(Op::spawn, task, Unset(), where, [&] {
    if (task_.under_way) task_.under_way->text = function.name;
    child.spawners_handle = frame.scope->scope.spawn(
        {.name = function.name},
        [&session = session_, &child, &function, given = std::move(arguments)]() mutable {
          Interpreter(session, child).run_task(function, std::move(given));
        },
        where);
    return valueless();
  });
  return Flow::giving(task);
}

Flow Interpreter::shield(const Statement& statement, Frame& frame) {
  const Override hidden(task_.timeout, {});
  return twinrun::shield([&] { return nested_block(statement.body, frame, statement.position.line); });
}

Flow Interpreter::timeout(const Statement& statement, Frame& frame) {
  const Location where = location_of(statement.position);
  const auto duration = duration_of(in(frame).integer_of(statement.arguments[0]));
  const auto timer = note_timer(duration);
  const Override innermost(task_.timeout, std::optional(duration));
  Flow inside;
  const Result<> result = twinrun::timeout(
      duration,
      [&]() -> Result<> {
        inside = nested_block(statement.body, frame, where.line);
        if (inside.is(Flow::Kind::cancelled)) return std::unexpected(Error::cancelled);
        return {};
      },
      where);
  const bool timed_out = !result && result.error() == Error::timed_out;
  return check_outside(inside, timed_out ? Symbol::timed_out : Symbol::ok, where);
}

Flow Interpreter::check(Location where) {
  return step(Op::check, Unset(), Unset(), where, [&]() -> Result<Value> { return Integer{cancelled(where)}; });
}

/// A scope or a timeout stops a cancellation from inside, and starts one if the code around it is cancelled.
Flow Interpreter::check_outside(Flow inside, Symbol if_interrupted, Location where) {
  if (check(where).value == Value(Integer{1})) return Flow::cancellation();
  return inside.is(Flow::Kind::cancelled) ? Flow::giving(if_interrupted) : inside;
}

Flow Interpreter::with(const Statement& statement, Frame& frame) {
  const Location where = location_of(statement.position);
  const Hold hold{in(frame).value_of(statement.arguments[0])};
  Flow flow = lock(hold, where);
  if (flow.is(Flow::Kind::cancelled)) return flow;
  try {
    flow = nested_block(statement.body, frame, where.line);
  } catch (const ScenarioPanic&) {
    // A seeded run switches tasks here with an exception in flight, which must follow this one.
    unlock(hold, where);
    throw;
  }
  unlock(hold, where);
  return flow;
}

Flow Interpreter::select(const Statement& statement, Frame& frame) {
  using Kind = oracle::Arm::Kind;
  struct Operands {
    Value subject;  ///< A channel or a duration.
    Value offered;
  };
  const std::vector<oracle::Arm>& arms = statement.arms;
  std::vector<Operands> operands(arms.size());
  std::optional<std::size_t> first_timer;
  const auto delay_of = [&](std::size_t arm) {
    return std::max<Integer>(as<Integer>(operands[arm].subject, arms[arm].position.line), 0);
  };
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    const std::vector<oracle::Expr>& arguments = arms[arm].arguments;
    if (!arguments.empty()) operands[arm].subject = in(frame).value_of(arguments[0]);
    if (arguments.size() > 1) operands[arm].offered = in(frame).value_of(arguments[1]);
    if (arms[arm].kind != Kind::after) continue;
    if (const Integer delay = delay_of(arm); !first_timer || delay < delay_of(*first_timer)) first_timer = arm;
  }

  Select choice;
  std::optional<Value> received;
  const auto delay = first_timer ? duration_of(delay_of(*first_timer)) : std::chrono::nanoseconds();
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    const auto ends = [&]() -> ChannelEnds& {
      return primitive_in<ChannelEnds>(operands[arm].subject, arms[arm].position.line);
    };
    // clang-format off
    switch (arms[arm].kind) {
      case Kind::recv: choice.on_recv(ends().receiver, received); break;
      case Kind::send: choice.on_send(ends().sender, operands[arm].offered); break;
      // Shortening could make two timers equal, so the later ones are put out of the race.
      case Kind::after: choice.after(arm == first_timer ? delay : std::chrono::nanoseconds::max()); break;
      case Kind::otherwise: choice.otherwise(); break;
    }
    // clang-format on
  }

  const Location where = location_of(statement.position);
  std::size_t committed = 0;
  const Flow flow = step(Op::select, Unset(), Unset(), where, [&]() -> Result<Value> {
    const auto timer = first_timer ? note_timer(delay) : Pace::Timer(nullptr, {});
    const Result<Selected> selected = choice.wait(where);
    if (!selected) return std::unexpected(selected.error());
    committed = selected->arm;
    if (task_.under_way) {
      task_.under_way->choice = committed;
      if (arms[committed].kind != Kind::after) task_.under_way->object = operands[committed].subject;
    }
    if (selected->closed) return std::unexpected(Error::closed);
    return received.value_or(Unset());
  });
  if (flow.is(Flow::Kind::cancelled)) return flow;
  if (arms[committed].target) frame.variables[arms[committed].target->slot] = flow.value;
  return nested_block(arms[committed].body, frame, where.line);
}

}  // namespace twinrun::runner
