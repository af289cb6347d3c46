// `handle`, `serve` and `perform`, on the runtime's typed effects.
#include <fmt/format.h>

#include <twinrun/effects.hpp>

#include "interpreter.hpp"

namespace twinrun::runner {
namespace {

/// All of a scenario's own effects are of one type, so a handler passes on those that have another name.
struct NamedEffect {
  using Answer = Value;
  std::string_view name;
  Value argument;
};

/// What a `serve` block asks of its server. Its handler stands just inside, so the server sees no other name.
struct ServerRequest {
  using Answer = Value;
  Value argument;
};

HandledOperations bit_of(std::optional<trace::Op> op) {
  if (op == trace::Op::yield) return 1;
  if (op == trace::Op::sleep) return 2;
  if (op == trace::Op::suspend) return 4;
  return op == trace::Op::roam ? 8 : 0;
}

}  // namespace

Resident::~Resident() {
  if (task) Interpreter(*session, *task).release_holds();
}

void Interpreter::become_resident() {
  if (std::exchange(task_.resident, true)) return;
  Resident& resident = *session_.resident;
  resident.session = &session_;
  resident.task = &task_;
}

Flow Interpreter::handle(const Statement& statement, Frame& frame) {
  const HandledOperations outside = task_.handled;
  return with_handler(statement, frame, [&](Interpreter& performer, const Value& argument) {
    return performer.run_handler(statement, argument, outside);
  });
}

Flow Interpreter::serve(const Statement& statement, Frame& frame) {
  const Location where = location_of(statement.position);
  const HandledOperations outside = task_.handled;
  TaskContext& server = session_.add_task(task_, statement.callee, where.line);
  task_.objects_made += 2;  // The runtime's two channels.
  count_step();

  const auto answer_in_server = [&](ServerRequest& request) {
    Interpreter interpreter(session_, server);
    interpreter.begin_task();
    interpreter.count_step();
    return interpreter.run_handler(statement, request.argument, outside);
  };
  const auto ask_server = [](Interpreter& performer, const Value& argument) {
    performer.count_step();
    return twinrun::perform(ServerRequest{argument});
  };
  return twinrun::serve<ServerRequest>(
      {.name = statement.callee}, answer_in_server, [&] { return with_handler(statement, frame, ask_server); }, where);
}

/// Runs the statement's block. `answer` is called in whichever task performs its effect there.
Flow Interpreter::with_handler(const Statement& statement, Frame& frame, Answerer answer) {
  const std::uint32_t line = statement.position.line;
  const std::optional<Op> op = trace::parse_op(statement.effect);
  const Override handled(task_.handled, static_cast<HandledOperations>(task_.handled | bit_of(op)));
  const auto body = [&] { return nested_block(statement.body, frame, line); };
  const auto performer = [&] { return Interpreter(session_, *session_.resident->task); };

  const auto answer_builtin = [&](auto& /*effect*/) {
    Interpreter current = performer();
    // A sleep that gets this far has passed its check.
    current.end_step(trace::Status::ok, Integer{0});
    const Value argument = current.task_.effect_argument;
    return answer(current, argument);
  };
  const auto ignore_answer = [&](auto& effect) { answer_builtin(effect); };
  if (op == Op::yield) return twinrun::handle<effects::Yield>(ignore_answer, body);
  if (op == Op::suspend) return twinrun::handle<effects::Suspend>(ignore_answer, body);
  if (op == Op::roam) return twinrun::handle<effects::Roam>(ignore_answer, body);
  if (op == Op::sleep) {
    const auto answer_sleep = [&](effects::Sleep& effect) -> Result<> {
      if (answer_builtin(effect) == Value(Symbol::cancelled)) return std::unexpected(Error::cancelled);
      return {};
    };
    return twinrun::handle<effects::Sleep>(answer_sleep, body);
  }

  const auto answer_named = [&](NamedEffect& effect) {
    Interpreter current = performer();
    current.check_stack(line);
    return effect.name == statement.effect ? answer(current, effect.argument) : twinrun::perform(effect);
  };
  return twinrun::handle<NamedEffect>(answer_named, body);
}

Value Interpreter::run_handler(const Statement& installer, const Value& argument, HandledOperations outside) {
  const Override handled(task_.handled, outside);
  return call(session_.scenario.functions[installer.function], {argument}, installer.position.line).value;
}

Flow Interpreter::perform(const Statement& statement, const Value& argument) {
  become_resident();
  try {
    return Flow::giving(twinrun::perform(NamedEffect{statement.effect, argument}));
  } catch (const Panic&) {
    throw ScenarioPanic(fmt::format("nothing handles {}", trace::quote(statement.effect)), statement.position.line);
  }
}

/// `yield`, `sleep`, `suspend` or `roam`. With a handler it is no step, except for the check with which a sleep begins.
Flow Interpreter::perform_builtin(Op op, const Value& argument, Location where,
                                  detail::FunctionRef<Result<>()> operation) {
  if ((task_.handled & bit_of(op)) == 0) {
    return step(op, Unset(), op == Op::roam ? argument : Unset(), where, [&] { return valueless(operation()); });
  }
  become_resident();
  task_.effect_argument = argument;
  if (op == Op::sleep) begin_step(Op::check, Unset(), Unset(), where);
  const Result<> result = operation();
  end_step(trace::Status::ok, Integer{1});  // Still under way only if the check kept the handler from running.
  return result ? Flow() : Flow::cancellation();
}

}  // namespace twinrun::runner
