// Which steps a state allows, and their results.
#include <algorithm>

#include "machine.hpp"

namespace twinrun::oracle {
namespace {

Status send_status(const Object& channel, Status otherwise) {
  if (channel.closed) return Status::closed;
  const bool room = static_cast<std::int64_t>(channel.buffer.size()) < channel.number;
  return room || !channel.waiters.empty() ? Status::ok : otherwise;
}

void foresee_recv(const Object& channel, Status otherwise, Move& move) {
  if (!channel.buffer.empty()) {
    move.value = channel.buffer.front();
  } else if (!channel.senders.empty()) {
    move.value = channel.senders.front().offered;
  } else {
    move.status = channel.closed ? Status::closed : otherwise;
  }
}

void add_arms(const CompiledScenario& program, const State& state, TaskId id, std::vector<Move>& moves) {
  const Task& task = state.task(id);
  const std::vector<CompiledArm>& arms = select_of(program, task).arms;
  const std::size_t before = moves.size();
  for (std::uint32_t arm = 0; arm < arms.size(); ++arm) {
    if (arms[arm].kind > Arm::Kind::send) continue;
    Move move{.task = id, .op = Op::select, .choice = arm, .object = task.operands[2 * arm]};
    if (arms[arm].kind == Arm::Kind::send) {
      move.status = send_status(state.object(move.object), Status::blocked);
    } else {
      foresee_recv(state.object(move.object), Status::blocked, move);
    }
    if (move.status != Status::blocked) moves.push_back(move);
  }
  if (moves.size() > before) return;
  const bool has_default = !task.step.cancellable;
  moves.push_back(has_default ? Move{id, Op::select, Status::ok, task.step.first.data}
                              : Move{id, Op::select, Status::blocked});
}

Status ok_if(bool holds, Status otherwise) { return holds ? Status::ok : otherwise; }

/// Fills in the result of a step on an object. False if it cannot be taken yet.
bool foresee_on_object(const State& state, const Task& task, Move& move) {
  const Step& step = task.step;
  const Object& object = state.object(step.object);
  const bool unowned = object.owner == no_index;
  const bool mine = object.owner == move.task;
  switch (step.op) {
    case Op::send:
    case Op::try_send:
      move.status = send_status(object, step.op == Op::send ? Status::blocked : Status::full);
      break;
    case Op::recv:
    case Op::try_recv:
      foresee_recv(object, step.op == Op::recv ? Status::blocked : Status::empty, move);
      break;
    case Op::lock:
    case Op::read_lock: {
      const bool admits = unowned && object.waiters.empty() && (step.op == Op::read_lock || object.number == 0);
      move.status = mine ? Status::panicked : ok_if(admits, Status::blocked);
      return step.object.kind == Value::Kind::rwlock || move.status != Status::blocked;
    }
    case Op::relock:
      return unowned;
    case Op::try_lock:
      move.value = Value::of(unowned ? 1 : 0);
      break;
    case Op::unlock:
      move.status = ok_if(mine, Status::panicked);
      break;
    case Op::read_unlock:
      move.status =
          ok_if(std::find(task.holds.rbegin(), task.holds.rend(), Hold{step.object, true}) != task.holds.rend(),
                Status::panicked);
      break;
    case Op::acquire:
      move.status = ok_if(object.waiters.empty() && object.permits() >= step.permits(), Status::blocked);
      break;
    case Op::wait:
      move.status = state.object(step.first).owner == move.task ? Status::blocked : Status::panicked;
      break;
    case Op::load:
    case Op::add:
    case Op::exchange:
      move.value = Value::of(object.number);
      break;
    case Op::cas:
      move.value = Value::of(object.number == step.first.data ? 1 : 0);
      break;
    default:
      break;
  }
  return true;
}

/// Likewise for any step but a select.
bool foresee(const State& state, const Task& task, Move& move) {
  if (task.step.object.is_object()) return foresee_on_object(state, task, move);
  switch (task.step.op) {
    case Op::join:
      move.status = ok_if(!state.task(move.object.index()).failed(), Status::panicked);
      return state.task(move.object.index()).ended;
    case Op::end_scope:
      move.status = ok_if(!task.failed() && task.blocks.back().failures == 0, Status::panicked);
      return task.blocks.back().running == 0;
    case Op::end:
      move.status = ok_if(!task.failed(), Status::panicked);
      break;
    case Op::check:
      move.value = Value::of(task.cancelled() ? 1 : 0);
      break;
    case Op::sleep:
      move.status = Status::blocked;
      break;
    case Op::suspend:
      move.status = ok_if(task.resumed, Status::blocked);
      break;
    case Op::choose:
      move.choice = 0;
      break;
    default:
      break;
  }
  return true;
}

}  // namespace

void add_steps(const CompiledScenario& program, const State& state, TaskId id, std::vector<Move>& moves) {
  const Task& task = state.task(id);
  if (task.ended) return;
  const Step& step = task.step;
  const bool cancelled = step.cancellable && task.cancelled();
  if (step.blocked) {
    if (cancelled) moves.push_back({.task = id, .op = Op::give_up, .status = Status::cancelled, .object = step.object});
    return;
  }
  Move move{.task = id, .op = step.op, .object = step.object, .value = shows_argument(step.op) ? step.first : Value{}};
  if (cancelled) {
    moves.push_back(move);
    moves.back().status = Status::cancelled;
    if (step.op == Op::acquire) moves.back().value = {};
  }
  if (step.doomed) return;
  if (step.op == Op::select) {
    add_arms(program, state, id, moves);
  } else if (foresee(state, task, move)) {
    moves.push_back(move);
  }
}

std::optional<Move> timer_move(const State& state, TaskId id, std::uint64_t k) {
  const Task& task = state.task(id);
  const Step& step = task.step;
  const bool sleeps = step.blocked && (step.op == Op::sleep || (step.op == Op::select && step.first.is_set()));
  const bool armed =
      k < task.timeouts.size() ? !task.blocks[task.timeouts[k]].fired : k == task.timeouts.size() && sleeps;
  if (!armed) return std::nullopt;
  return Move{.task = id, .op = Op::timer, .choice = static_cast<std::int64_t>(k)};
}

void add_moves(const CompiledScenario& program, const State& state, TaskId id, std::vector<Move>& moves) {
  add_steps(program, state, id, moves);
  for (std::size_t k = state.task(id).timeouts.size() + 1; k-- > 0;) {
    if (const auto timer = timer_move(state, id, k)) moves.push_back(*timer);
  }
}

std::int64_t count_choices(const State& state, const Move& move) {
  return move.op == Op::choose ? state.task(move.task).step.first.data : 1;
}

// A task that gets to its next step sooner loses nothing by it: a cancellation that lands later still lets that step
// give `cancelled`.
bool stands_before_local_step(const CompiledScenario& program, const State& state, TaskId id) {
  const Task& task = state.task(id);
  const Step& step = task.step;
  if (task.ended || step.blocked) return false;
  switch (step.op) {
    case Op::spawn:
    case Op::yield:
    case Op::roam:
      return true;
    case Op::check:
      return task.cancelled();
    case Op::end:
      return !task.failed();
    case Op::join:
      return state.task(step.object.index()).ended && !state.task(step.object.index()).failed();
    case Op::end_scope:
      return task.blocks.back().running == 0 && task.blocks.back().failures == 0;
    case Op::end_timeout:
      return task.leaving.kind != Leaving::Kind::cancel || task.blocks.back().fired;
    case Op::unlock:
      return step.object.kind == Value::Kind::mutex && !program.tries_locks;
    default:
      return step.doomed;
  }
}

}  // namespace twinrun::oracle
