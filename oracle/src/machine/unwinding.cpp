// How the interpreter leaves blocks. No statement runs meanwhile, so a task leaves for one reason at a time.
#include <utility>

#include "interpreter.hpp"

namespace twinrun::oracle {

/// The current statement was cancelled, or panicked.
void Interpreter::raise(Leaving::Kind kind) {
  task_.leaving = {kind};
  leave_statement();
}

/// The current statement has nothing left open. Either the leaving stops here, or it goes on to the block around.
void Interpreter::leave_statement() {
  Leaving& leaving = task_.leaving;
  if (leaving.kind == Leaving::Kind::finish) {
    conclude(std::exchange(leaving, {}).value);
  } else if (leaving.kind == Leaving::Kind::escape) {
    if (--leaving.blocks == 0) frame_->pc = std::exchange(leaving, {}).pc;
  } else if (leaving.kind != Leaving::Kind::give && current().catches) {
    conclude(Value::of(task_.failed() ? Symbol::panicked : Symbol::cancelled));
    leaving = {};
  }
}

/// Starts to leave the innermost block.
void Interpreter::unwind() {
  using enum OpenBlock::Kind;
  const OpenBlock block = task_.blocks.back();
  if (block.kind == root) return end_task();
  if (block.kind == call || block.kind == handler) return leave_call();
  frame_->pc = block.pc;
  line_ = current().line;
  switch (block.kind) {
    case scope:
      return go_on_leaving(Then::fail_scope, {});
    case serve:
      return stand({.op = Op::close, .then = Then::fail_scope, .object = block.object, .hidden = true});
    case timeout:
      return stand({.op = Op::end_timeout, .then = Then::leave_timeout});
    case with:
      task_.blocks.pop_back();
      return stand({.op = Op::unlock, .then = Then::leave_with, .object = block.object});
    default:
      task_.blocks.pop_back();
      return leave_statement();
  }
}

void Interpreter::end_task() {
  if (frame_ != nullptr) pop_frame();
  if (task_.leaving.kind == Leaving::Kind::cancel) task_.leaving = {Leaving::Kind::give, Value::of(Symbol::cancelled)};
  if (task_.holds.empty()) return stand({.op = Op::end});
  const Hold latest = task_.holds.back();
  stand({.op = latest.shared ? Op::read_unlock : Op::unlock, .then = Then::unwind, .object = latest.lock});
}

void Interpreter::leave_call() {
  const bool answers = task_.blocks.back().kind == OpenBlock::Kind::handler;
  task_.blocks.pop_back();
  pop_frame();
  Leaving& leaving = task_.leaving;
  if (!answers) {
    if (leaving.kind == Leaving::Kind::give) leaving.kind = Leaving::Kind::finish;
    return leave_statement();
  }
  if (leaving.kind == Leaving::Kind::cancel) leaving.value = Value::of(Symbol::cancelled);
  if (leaving.kind == Leaving::Kind::panic) leaving.value = {Value::Kind::failure};
  take_answer(std::exchange(leaving, {}).value);
}

/// Goes on after a step that the leaving itself took.
void Interpreter::go_on_leaving(Then then, const Move& result) {
  if (result.status == Status::panicked) task_.leaving = {Leaving::Kind::panic};
  switch (then) {
    case Then::fail_scope:
      if (task_.failed()) return stand({.op = Op::fail, .then = Then::end_scope});
      [[fallthrough]];
    case Then::end_scope:
      return stand({.op = Op::end_scope, .then = Then::leave_scope});
    case Then::leave_scope: {
      const bool hidden = task_.blocks.back().kind == OpenBlock::Kind::serve;
      task_.blocks.pop_back();
      return hidden ? leave_statement() : check_outside(Symbol::ok);
    }
    case Then::leave_timeout: {
      const bool fired = task_.blocks.back().fired;
      task_.blocks.pop_back();
      task_.timeouts.pop_back();
      return check_outside(fired ? Symbol::timed_out : Symbol::ok);
    }
    case Then::leave_checked:
      return result.value.data != 0 ? raise(Leaving::Kind::cancel) : leave_statement();
    case Then::leave_with:
      return leave_statement();
    default:
      return;
  }
}

/// A scope or a timeout stops a cancellation, and then asks whether the code around it is cancelled.
void Interpreter::check_outside(Symbol if_interrupted) {
  if (task_.failed()) return leave_statement();
  if (task_.leaving.kind == Leaving::Kind::cancel) task_.leaving = {Leaving::Kind::finish, Value::of(if_interrupted)};
  stand({.op = Op::check, .then = Then::leave_checked});
}

}  // namespace twinrun::oracle
