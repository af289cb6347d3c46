#include "reenactment.hpp"

#include <algorithm>
#include <utility>

namespace twinrun::oracle {
namespace {

bool changes_nothing(const Move& move) {
  if (move.status == Status::panicked) return move.object.is_object();
  if (move.status != Status::ok && move.status != Status::blocked) return true;
  // clang-format off
  switch (move.op) {
    case Op::load:
    case Op::check:
    case Op::choose:
    case Op::sleep: return true;
    case Op::cas:
    case Op::try_lock: return move.value.data == 0;
    case Op::select: return move.status == Status::ok && !move.object.is_set();
    default: return false;
  }
  // clang-format on
}

bool is_request(const State& state, const Move& move) {
  return move.op == Op::send && state.task(move.task).step.then == Then::await_answer;
}

}  // namespace

LogPosition Reenactment::start() const {
  return {.state = machine_.start(), .finished = std::vector<std::uint32_t>(logs_.size()), .live = {0}};
}

std::uint32_t Reenactment::log_of(const Task& task) {
  while (logs_by_name_.size() <= task.name)
    logs_by_name_.push_back(logs_.log_of(machine_.names.task(logs_by_name_.size())));
  return logs_by_name_[task.name];
}

const LogEntry* Reenactment::next_entry(const LogPosition& progress, TaskId id) {
  const std::uint32_t log = log_of(progress.state.task(id));
  return log == no_index ? nullptr : logs_.entry(log, progress.finished[log]);
}

const LogEntry* Reenactment::due_entry(const LogPosition& progress) const {
  return progress.due < logs_.in_order().size() ? logs_.in_order()[progress.due] : nullptr;
}

bool Reenactment::is_logged(const State& state, const Move& move) {
  const Task& task = state.task(move.task);
  if (move.op == Op::timer) return std::cmp_equal(move.choice, task.timeouts.size());
  return !task.step.hidden && move.op != Op::fail && move.op != Op::end_scope && move.op != Op::end_timeout &&
         move.op != Op::end;
}

void Reenactment::add_agreeing_moves(const LogPosition& progress, TaskId id, std::vector<Move>& moves) {
  if (std::ranges::count(progress.spent, id) > 0) return;
  std::size_t kept = moves.size();
  add_moves(machine_.program, progress.state, id, moves);
  for (std::size_t index = kept; index < moves.size(); ++index) {
    if (agrees(progress, moves[index])) moves[kept++] = moves[index];
  }
  moves.resize(kept);
}

bool Reenactment::agrees(const LogPosition& progress, Move& move) {
  const State& state = progress.state;
  // A request can as well stand still until the server is ready for it, unless that never happens.
  if (is_request(state, move) && move.status == Status::blocked) {
    return outcome_.verdict == Verdict::deadlock && due_entry(progress) == nullptr;
  }
  if (!is_logged(state, move)) return true;
  const LogEntry* next = next_entry(progress, move.task);
  if (next == nullptr) {
    if (is_cut_off()) return true;
    // A `wait` that was woken may be left without its mutex.
    const bool unfinished =
        move.status == Status::blocked || (move.op == Op::give_up && move.object.kind == Value::Kind::condvar);
    return outcome_.verdict == Verdict::deadlock && unfinished;
  }
  const trace::Event& logged = next->event();
  if (move.op == Op::timer) return logged.status == Status::ok && logged.object.empty();
  if (move.op == Op::give_up) return logged.status == Status::cancelled;
  if (move.op == Op::relock) return true;
  if (move.op != logged.op) return false;
  if (move.status == Status::blocked) return may_block(progress, move, logged);
  if (move.status != logged.status) return false;
  if (move.op == Op::choose && logged.choice && std::cmp_less(*logged.choice, count_choices(state, move))) {
    move.choice = static_cast<std::int64_t>(*logged.choice);
  }
  if (move.op == Op::print && !is_cut_off()) {
    const auto& output = outcome_.output;
    if (progress.printed == output.size() || output[progress.printed] != machine_.names.line(move.value.index()))
      return false;
  }
  return machine_.event(state, move) == logged;
}

bool Reenactment::may_block(const LogPosition& progress, const Move& move, const trace::Event& logged) {
  // An operation that is cancelled in the end can as well stand still until then, unless it frees a mutex meanwhile.
  if (logged.status == Status::cancelled ? move.op != Op::wait : logged.status > Status::closed) return false;
  if (logged.status == Status::blocked) return false;
  if (move.op == Op::select) return true;
  const trace::Event blocked = machine_.event(progress.state, move);
  if (move.op == Op::recv) return blocked.object == logged.object;
  return blocked.object == logged.object && blocked.value == logged.value && !logged.choice;
}

bool Reenactment::is_safe(const LogPosition& progress, const Move& move) {
  const State& state = progress.state;
  if (move.op == Op::timer && !is_logged(state, move)) return false;
  if (move.op != Op::timer && stands_before_local_step(machine_.program, state, move.task)) return true;
  // Which request a server takes is the only race among the steps of `serve`.
  if (!is_logged(state, move)) return state.task(move.task).step.hidden && !is_request(state, move);
  const LogEntry* next = next_entry(progress, move.task);
  if (next == nullptr) return false;
  if (move.op == Op::timer || move.op == Op::give_up) return true;
  // A `wait` that is cancelled on entry keeps its mutex, where it might have lent it out.
  if (move.op == Op::wait && move.status == Status::cancelled) return false;
  // A select that blocks only for its timer to fire is gone before anything else happens.
  if (move.op == Op::select && move.status == Status::blocked) return next->event().object.empty();
  return changes_nothing(move);
}

void Reenactment::finish(LogPosition& progress, TaskId id) {
  const LogEntry* entry = next_entry(progress, id);
  if (entry == nullptr) {
    progress.spent.push_back(id);
    return;
  }
  ++progress.finished[entry->log];
  for (const LogEntry* due = due_entry(progress); due != nullptr && due->position < progress.finished[due->log];) {
    ++progress.due;
    due = due_entry(progress);
  }
}

bool Reenactment::take(LogPosition& progress, const Move& move) {
  const bool leaves_wait = move.op == Op::give_up && move.object.kind == Value::Kind::condvar;
  if (is_logged(progress.state, move) && move.status != Status::blocked && move.op != Op::timer && !leaves_wait) {
    finish(progress, move.task);
  }
  if (move.op == Op::print) ++progress.printed;
  if (move.op == Op::spawn) progress.live.push_back(progress.state.tasks.size());
  if (move.op == Op::end) std::erase(progress.live, move.task);
  for (const Move& wake : machine_.take(progress.state, move)) {
    if (wake.object.is_object() && progress.state.object(wake.object).hidden) continue;
    const bool must_relock = wake.object.kind == Value::Kind::condvar;
    if (const LogEntry* next = next_entry(progress, wake.task)) {
      // The operation, and the value that it offered or asked for, were compared when it blocked.
      trace::Event woken = machine_.event(progress.state, wake);
      woken.op = next->event().op;
      if (shows_argument(woken.op)) woken.value = next->event().value;
      if (woken != next->event()) return false;
    } else if (!must_relock && !is_cut_off()) {
      return false;
    }
    if (!must_relock) finish(progress, wake.task);
  }
  return true;
}

bool Reenactment::is_explained(const LogPosition& progress) const {
  const State& state = progress.state;
  if (due_entry(progress) != nullptr) return false;
  if (is_cut_off()) return true;
  if (progress.printed != outcome_.output.size()) return false;
  if (state.ended()) return outcome_.verdict == (state.task(0).failed() ? Verdict::panic : Verdict::pass);
  if (outcome_.verdict != Verdict::deadlock) return false;
  std::vector<Move> moves;
  for (const TaskId id : progress.live) add_moves(machine_.program, state, id, moves);
  return moves.empty();
}

}  // namespace twinrun::oracle
