#include "interpreter.hpp"

#include <algorithm>

namespace twinrun::oracle {
namespace {

std::size_t frame_bytes(std::size_t slots) { return sizeof(Frame) + sizeof(OpenBlock) + slots * sizeof(Value); }

}  // namespace

void Interpreter::start(std::uint32_t routine, std::span<const Value> arguments, const OpenBlock& root) {
  task_.blocks.push_back(root);
  push_frame(routine, arguments);
  run();
}

void Interpreter::resume(const Move& result) {
  if (!task_.strand.empty()) frame_ = &task_.strand.restore(id_);
  const Step step = task_.step;
  line_ = step.line;
  task_.operands.clear();
  if (step.then >= Then::unwind) {
    go_on_leaving(step.then, result);
  } else {
    proceed(step, result);
  }
  run();
}

void Interpreter::run() {
  while (!standing_) {
    if (task_.leaving.kind != Leaving::Kind::none) {
      unwind();
      continue;
    }
    const Instruction& instruction = current();
    if (instruction.line != 0) line_ = instruction.line;
    if (instruction.code != Code::jump && instruction.code != Code::leave) {
      machine_.enforce(&Limits::idle_steps, statements_++, line_);
    }
    if (evaluate_arguments(instruction)) {
      execute(instruction);
    } else {
      raise(Leaving::Kind::panic);
    }
  }
  machine_.occurred.instructions += statements_;
}

bool Interpreter::evaluate_arguments(const Instruction& instruction) {
  machine_.arguments.clear();
  for (const std::uint32_t term : instruction.arguments) {
    const Value value = evaluate(program_, term, frame_->slots, *state_.constants);
    if (!value.is_set()) return false;
    machine_.arguments.push_back(value);
  }
  const bool needs_integers =
      instruction.code == Code::branch || instruction.code == Code::begin_for || instruction.code == Code::timeout;
  return !needs_integers ||
         std::ranges::all_of(machine_.arguments, [](Value v) { return v.kind == Value::Kind::integer; });
}

void Interpreter::execute(const Instruction& instruction) {
  const std::vector<Value>& arguments = machine_.arguments;
  switch (instruction.code) {
    case Code::assign:
      return conclude(arguments[0]);
    case Code::define:
      state_.constants.edit()[instruction.operand] = arguments[0];
      return conclude();
    case Code::branch:
      frame_->pc = arguments[0].data != 0 ? instruction.next : instruction.operand;
      return;
    case Code::begin_for:
      std::ranges::copy(arguments, frame_->slots.begin() + instruction.operand);
      return conclude();
    case Code::next_for: {
      Value& counter = frame_->slots[instruction.operand];
      const bool more = counter.data < frame_->slots[instruction.operand + 1].data;
      if (more) frame_->slots[instruction.target] = Value::of(counter.data++);
      frame_->pc = more ? frame_->pc + 1 : instruction.next;
      return;
    }
    case Code::jump:
    case Code::escape:
      if (instruction.blocks == 0) return conclude();
      task_.leaving = {.kind = Leaving::Kind::escape, .blocks = instruction.blocks, .pc = instruction.next};
      return;
    case Code::give:
      task_.leaving = {Leaving::Kind::give, arguments.empty() ? Value::of(Symbol::ok) : arguments[0]};
      return;
    case Code::leave:
      task_.leaving = {Leaving::Kind::finish, Value::of(Symbol::ok)};
      return;
    case Code::builtin:
      return operate(instruction);
    case Code::call:
      open(OpenBlock::Kind::call);
      return push_frame(instruction.operand, arguments);
    case Code::spawn:
      task_.operands = arguments;
      return stand(
          {.op = Op::spawn, .first = {Value::Kind::routine, instruction.operand}, .second = scope_index(instruction)});
    case Code::take_request:
      return stand({.op = Op::recv, .then = Then::take_request, .object = arguments[0], .hidden = true});
    case Code::run_handler:
      return call_handler(arguments[0].index(), arguments[1], task_.blocks.back().handlers);
    case Code::give_answer:
      return stand({.op = Op::send, .object = arguments[0], .first = arguments[1], .hidden = true});
    default:
      return execute_block(instruction);
  }
}

void Interpreter::execute_block(const Instruction& instruction) {
  const auto index = static_cast<std::uint32_t>(task_.blocks.size());
  switch (instruction.code) {
    case Code::scope:
      enter(OpenBlock::Kind::scope);
      return;
    case Code::shield:
      enter(OpenBlock::Kind::shield).cancelled = false;
      return;
    case Code::timeout:
      machine_.occurred.timers = true;
      task_.timeouts.push_back(index);
      enter(OpenBlock::Kind::timeout);
      return;
    case Code::handle:
      enter(OpenBlock::Kind::handle).handlers = {id_, index};
      return;
    case Code::serve:
      return begin_serve(instruction);
    case Code::select:
      return begin_select(instruction);
    default:
      const Value lock = machine_.arguments[0];
      if (lock.kind != Value::Kind::mutex && lock.kind != Value::Kind::rwlock) return raise(Leaving::Kind::panic);
      return stand({.op = Op::lock, .then = Then::enter_with, .object = lock, .cancellable = true});
  }
}

void Interpreter::begin_select(const Instruction& instruction) {
  const std::vector<Value>& arguments = machine_.arguments;
  const auto duration = [&](std::uint32_t arm) { return std::max<std::int64_t>(arguments[2 * arm].data, 0); };
  Step step{.op = Op::select, .then = Then::enter_arm, .cancellable = true};
  for (std::uint32_t arm = 0; arm < instruction.arms.size(); ++arm) {
    const Arm::Kind kind = instruction.arms[arm].kind;
    if (arguments[2 * arm].kind != (kind <= Arm::Kind::send ? Value::Kind::channel : Value::Kind::integer)) {
      return raise(Leaving::Kind::panic);
    }
    if (kind == Arm::Kind::otherwise) {
      step.first = Value::of(arm);
      step.cancellable = false;
    } else if (kind == Arm::Kind::after && step.cancellable) {
      if (!step.first.is_set() || duration(arm) < duration(step.first.index())) step.first = Value::of(arm);
    }
  }
  task_.operands = arguments;
  stand(step);
}

void Interpreter::proceed(const Step& step, const Move& result) {
  if (step.then == Then::relock && (result.op == Op::wake || result.op == Op::give_up)) {
    const Symbol outcome = result.op == Op::wake ? Symbol::ok : Symbol::cancelled;
    return stand({.op = Op::relock, .then = Then::relocked, .object = step.first, .first = Value::of(outcome)});
  }
  if (result.status == Status::cancelled) return raise(Leaving::Kind::cancel);
  if (result.status == Status::panicked) return raise(Leaving::Kind::panic);
  switch (step.then) {
    case Then::enter_with:
      enter(OpenBlock::Kind::with).object = step.object;
      return;
    case Then::enter_arm: {
      const CompiledArm& arm = current().arms[result.choice];
      if (arm.target != no_index) frame_->slots[arm.target] = result_of(step, result);
      open(OpenBlock::Kind::arm);
      frame_->pc = arm.body;
      return;
    }
    case Then::enter_serve:
      ++frame_->pc;
      return;
    case Then::relocked:
      return step.first == Value::of(Symbol::ok) ? conclude() : raise(Leaving::Kind::cancel);
    case Then::handle_sleep:
      return result.value.data != 0 ? raise(Leaving::Kind::cancel)
                                    : perform(find_handler(current().effect), step.first);
    case Then::await_answer:
      return stand({.op = Op::recv, .then = Then::take_answer, .object = step.second, .hidden = true});
    case Then::take_answer:
      return take_answer(result.value);
    case Then::overflow:
      return raise(Leaving::Kind::panic);
    case Then::take_request:
      if (result.status == Status::ok) return conclude(result.value);
      task_.leaving = {Leaving::Kind::give, Value::of(Symbol::ok)};
      return;
    default:
      return conclude(result_of(step, result));
  }
}

Value Interpreter::result_of(const Step& step, const Move& result) const {
  if (result.status == Status::closed) return Value::of(Symbol::closed);
  if (result.status == Status::empty) return Value::of(Symbol::empty);
  if (result.status == Status::full) return Value::of(Symbol::full);
  switch (step.op) {
    case Op::spawn:
      return {Value::Kind::task, task_.blocks[step.second.index()].youngest_child};
    case Op::join:
      return state_.task(step.object.index()).leaving.value;
    case Op::choose:
      return Value::of(result.choice);
    default:
      const bool gives = result.value.is_set() && !shows_argument(step.op);
      return gives ? result.value : Value::of(Symbol::ok);
  }
}

void Interpreter::stand(Step step) {
  step.doomed = step.cancellable && task_.cancelled();
  step.line = line_;
  task_.step = step;
  standing_ = true;
}

void Interpreter::conclude(Value value) {
  const Instruction& instruction = current();
  if (instruction.target != no_index) frame_->slots[instruction.target] = value;
  frame_->pc = instruction.next;
}

OpenBlock& Interpreter::open(OpenBlock::Kind kind) {
  machine_.enforce(&Limits::depth, task_.blocks.size(), line_);
  const OpenBlock& outer = task_.blocks.back();
  task_.blocks.push_back({.kind = kind, .cancelled = outer.cancelled, .pc = frame_->pc, .handlers = outer.handlers});
  return task_.blocks.back();
}

OpenBlock& Interpreter::enter(OpenBlock::Kind kind) {
  OpenBlock& block = open(kind);
  ++frame_->pc;
  return block;
}

void Interpreter::push_frame(std::uint32_t routine, std::span<const Value> arguments) {
  const Routine& callee = program_.routines[routine];
  hold_bytes(frame_bytes(callee.slots));
  Frame frame{callee.entry, std::vector<Value>(callee.slots)};
  std::ranges::copy(arguments, frame.slots.begin());
  task_.strand.push(id_, std::move(frame));
  frame_ = &task_.strand.restore(id_);
}

void Interpreter::pop_frame() {
  state_.held -= frame_bytes(frame_->slots.size());
  task_.strand.pop();
  frame_ = task_.strand.empty() ? nullptr : &task_.strand.restore(id_);
}

void Interpreter::hold_bytes(std::size_t bytes) { machine_.enforce(&Limits::memory, state_.held += bytes, line_); }

}  // namespace twinrun::oracle
