// The interpreter's builtin operations and effects.
#include <algorithm>

#include "../language/vocabulary.hpp"
#include "interpreter.hpp"

namespace twinrun::oracle {
namespace {

bool has_kind(Value value, char letter) {
  using enum Value::Kind;
  // clang-format off
  switch (letter) {
    case 'i': return value.kind == integer;
    case 'c': return value.kind == channel;
    case 'm': return value.kind == mutex;
    case 'r': return value.kind == rwlock;
    case 'l': return value.kind == mutex || value.kind == rwlock;
    case 's': return value.kind == semaphore;
    case 'v': return value.kind == condvar;
    case 'a': return value.kind == atomic;
    case 't': return value.kind == task;
    case 'p': return value.is_printable();
    default: return true;
  }
  // clang-format on
}

/// Whether an operation goes ahead with these arguments, as against panicking.
bool accepts(Builtin builtin, std::span<const Value> arguments) {
  const std::string_view kinds = signature(builtin).kinds;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (!has_kind(arguments[index], kinds[std::min(index, kinds.size() - 1)])) return false;
  }
  const std::int64_t first = arguments.empty() ? 0 : arguments[0].data;
  // clang-format off
  switch (builtin) {
    case Builtin::channel:
    case Builtin::semaphore:
    case Builtin::budget: return first >= 0;
    case Builtin::acquire:
    case Builtin::release: return arguments.size() == 1 || arguments[1].data >= 0;
    case Builtin::parallel_hash: return first >= 0 && first <= most_hashed;
    case Builtin::choose: return first > 0;
    case Builtin::roam: return first >= 0 && first < domain_count;
    case Builtin::priority: return first >= 0 && first < priority_count;
    case Builtin::assert_that: return first != 0;
    default: return builtin != Builtin::panic;
  }
  // clang-format on
}

/// Each operation is the step of its name, except that a Waker does what `resume` does.
Op step_of(Builtin builtin) {
  if (builtin == Builtin::wake) return Op::resume;
  static const std::vector<Op> steps = [] {
    std::vector<Op> table;
    for (const std::string_view name : builtin_names()) table.push_back(trace::parse_op(name).value_or(Op::yield));
    return table;
  }();
  return steps[static_cast<std::size_t>(builtin)];
}

bool is_cancellation_point(Op op) {
  return op == Op::send || op == Op::recv || op == Op::lock || op == Op::read_lock || op == Op::acquire ||
         op == Op::wait || op == Op::sleep;
}

/// However the work is split, a fixed order of combining gives what this plain loop gives.
Value hash_of_numbers_below(std::int64_t count) {
  std::uint64_t hash = 0;
  for (std::int64_t number = 0; number < count; ++number) hash = hash * 31 + static_cast<std::uint64_t>(number);
  return Value::of(static_cast<std::int64_t>(hash));
}

}  // namespace

void Interpreter::operate(const Instruction& instruction) {
  if (!accepts(instruction.builtin, machine_.arguments)) return raise(Leaving::Kind::panic);
  const Value first = machine_.arguments.empty() ? Value::of(0) : machine_.arguments[0];
  if (const BlockPlace handler = find_handler(instruction.effect); handler.task != no_index) {
    if (instruction.builtin != Builtin::sleep) return perform(handler, first);
    return stand({.op = Op::check, .then = Then::handle_sleep, .first = first});
  }
  // clang-format off
  switch (instruction.builtin) {
    case Builtin::channel: return conclude(make_object(Value::Kind::channel, first.data));
    case Builtin::mutex: return conclude(make_object(Value::Kind::mutex, 0));
    case Builtin::rwlock: return conclude(make_object(Value::Kind::rwlock, 0));
    case Builtin::semaphore: return conclude(make_object(Value::Kind::semaphore, first.data));
    case Builtin::condvar: return conclude(make_object(Value::Kind::condvar, 0));
    case Builtin::atomic: return conclude(make_object(Value::Kind::atomic, first.data));
    case Builtin::assert_that:
    case Builtin::priority:
    case Builtin::budget: return conclude();
    case Builtin::domain: return conclude(Value::of(task_.domain));
    case Builtin::self: return conclude({Value::Kind::task, id_});
    case Builtin::perform: return raise(Leaving::Kind::panic);
    case Builtin::print: return stand({.op = Op::print, .first = printed_line()});
    // An earlier deadline always cancels it first, so its own timer is left out.
    case Builtin::oversleep: return stand({.op = Op::select, .cancellable = true});
    case Builtin::overflow: return stand({.op = Op::check, .then = Then::overflow});
    case Builtin::parallel_hash:
      statements_ += first.data;
      return conclude(hash_of_numbers_below(first.data));
    default: return begin_step(instruction);
  }
  // clang-format on
}

void Interpreter::begin_step(const Instruction& instruction) {
  const Op op = step_of(instruction.builtin);
  Step step{.op = op, .then = op == Op::wait ? Then::relock : Then::conclude, .cancellable = is_cancellation_point(op)};
  std::span<const Value> rest = machine_.arguments;
  if (!rest.empty() && rest[0].kind != Value::Kind::integer) {
    step.object = rest[0];
    rest = rest.subspan(1);
  }
  if (!rest.empty()) step.first = rest[0];
  if (rest.size() > 1) step.second = rest[1];
  if ((op == Op::acquire || op == Op::release) && step.permits() == 1) step.first = {};
  if (op == Op::cancel && !step.object.is_set()) step.second = scope_index(instruction);
  stand(step);
}

Value Interpreter::scope_index(const Instruction& instruction) const {
  return Value::of(std::ssize(task_.blocks) - 1 - instruction.blocks);
}

Value Interpreter::make_object(Value::Kind kind, std::int64_t number) {
  hold_bytes(sizeof(Object));
  state_.objects.emplace_back(Object{.maker = task_.name, .ordinal = ++task_.objects_made, .number = number});
  return {kind, std::ssize(state_.objects) - 1};
}

Value Interpreter::printed_line() {
  std::string line;
  std::string_view separator;
  for (const Value value : machine_.arguments) {
    line += std::exchange(separator, " ");
    line += value.kind == Value::Kind::string ? program_.strings[value.index()] : machine_.text(state_, value);
    machine_.enforce(&Limits::output, line.size(), line_);
  }
  return {Value::Kind::line, machine_.names.add_line(std::move(line))};
}

BlockPlace Interpreter::find_handler(std::uint32_t effect) const {
  if (effect == no_index) return {};
  BlockPlace place = task_.blocks.back().handlers;
  while (place.task != no_index && program_.code[state_.block(place).pc].effect != effect) {
    place = state_.block({place.task, place.index - 1}).handlers;
  }
  return place;
}

void Interpreter::perform(BlockPlace handler, Value argument) {
  const OpenBlock& block = state_.block(handler);
  if (block.kind == OpenBlock::Kind::handle) {
    const BlockPlace outside = state_.block({handler.task, handler.index - 1}).handlers;
    return call_handler(program_.code[block.pc].operand, argument, outside);
  }
  stand({.op = Op::send,
         .then = Then::await_answer,
         .object = block.object,
         .first = argument,
         .second = block.answers,
         .hidden = true});
}

void Interpreter::call_handler(std::uint32_t routine, Value argument, BlockPlace handlers) {
  open(OpenBlock::Kind::handler).handlers = handlers;
  push_frame(routine, {&argument, 1});
}

void Interpreter::take_answer(Value answer) {
  const Instruction& instruction = current();
  if (instruction.code == Code::run_handler) return conclude(answer);
  if (answer.kind == Value::Kind::failure) return raise(Leaving::Kind::panic);
  if (instruction.builtin == Builtin::perform) return conclude(answer);
  if (instruction.builtin == Builtin::sleep && answer == Value::of(Symbol::cancelled))
    return raise(Leaving::Kind::cancel);
  conclude();
}

void Interpreter::begin_serve(const Instruction& instruction) {
  const auto index = static_cast<std::uint32_t>(task_.blocks.size());
  OpenBlock& block = open(OpenBlock::Kind::serve);
  block.handlers = {id_, index};
  for (Value* channel : {&block.object, &block.answers}) {
    *channel = make_object(Value::Kind::channel, 0);
    state_.edit_object(*channel).hidden = true;
  }
  const Value handler{Value::Kind::routine, instruction.operand};
  task_.operands = {block.object, block.answers, handler};
  stand({.op = Op::spawn, .then = Then::enter_serve, .first = handler, .second = Value::of(index), .hidden = true});
}

}  // namespace twinrun::oracle
