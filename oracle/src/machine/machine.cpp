#include "machine.hpp"

#include <fmt/format.h>

#include "interpreter.hpp"
#include "transition.hpp"

namespace twinrun::oracle {

State Machine::start() {
  State state;
  state.constants.edit().resize(program.constants);
  state.tasks.emplace_back();
  Interpreter(*this, state, 0).start(program.start, {}, {});
  return state;
}

const std::vector<Move>& Machine::take(State& state, const Move& move) {
  wakes_.clear();
  change_shared_state(*this, state, move, wakes_);
  if (move.status != Status::blocked && move.op != Op::timer && move.op != Op::end) {
    Interpreter(*this, state, move.task).resume(move);
  }
  for (const Move& wake : wakes_) Interpreter(*this, state, wake.task).resume(wake);
  return wakes_;
}

void Machine::record(State& state, const Move& move, trace::Trace& events) {
  events.push_back(event(state, move));
  events.back().place = {program.file, state.task(move.task).step.line};
  for (const Move& wake : take(state, move)) events.push_back(event(state, wake));
}

trace::Event Machine::event(const State& state, const Move& move) {
  const Task& task = state.task(move.task);
  trace::Event result{.task = names.task(task.name), .op = move.op, .status = move.status};
  if (move.choice != Move::no_choice) result.choice = move.choice;
  result.object =
      move.op == Op::spawn ? trace::child_name(result.task, task.children_made + 1) : text(state, move.object);
  const bool hidden = move.object.kind == Value::Kind::channel && state.object(move.object).hidden;
  if (!hidden) result.value = text(state, move.value);
  return result;
}

std::string Machine::text(const State& state, Value value) {
  if (value.is_object()) return trace::object_name(names.task(state.object(value).maker), state.object(value).ordinal);
  // clang-format off
  switch (value.kind) {
    case Value::Kind::integer: return std::to_string(value.data);
    case Value::Kind::string: return trace::quote(program.strings[value.index()]);
    case Value::Kind::symbol: return std::string(to_string(static_cast<Symbol>(value.data)));
    case Value::Kind::task: return names.task(state.task(value.index()).name);
    case Value::Kind::line: return trace::quote(names.line(value.index()));
    case Value::Kind::routine: return program.routines[value.index()].name;
    default: return {};
  }
  // clang-format on
}

void Machine::exceeded(Limit limit, std::uint32_t line) const {
  throw LimitExceeded(limit, program.limits, line == 0 ? program.file : fmt::format("{}:{}", program.file, line));
}

}  // namespace twinrun::oracle
