// The search for a schedule that accounts for a free run.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include <twinrun/oracle/explain.hpp>

#include "../search/state_graph.hpp"
#include "reenactment.hpp"

namespace twinrun::oracle {
namespace {

/// How far a search trusts the stamps. Only `none` tries every schedule, so only it can call a run impossible.
enum class Trust : std::uint8_t {
  focused,  ///< Like `ordered`, and an operation is tried early only if it bears on the one that is due.
  ordered,  ///< No operation starts before one that had ended when it began.
  none,     ///< The stamps only say what to try first.
};

class ScheduleSearch {
  /// A state with moves that are still to be tried, the most promising last.
  struct Fork {
    LogPosition progress;
    std::vector<Move> untried;
    std::size_t steps = 0;
    std::uint64_t bytes = 0;
  };

 public:
  ScheduleSearch(Machine& machine, const Logs& logs, const trace::Outcome& outcome, Trust trust, std::uint64_t budget)
      : machine_(machine),
        reenactment_(machine, logs, outcome),
        fingerprinter_(machine.program, true),
        trust_(trust),
        budget_(budget) {}

  Explanation run() {
    LogPosition progress = reenactment_.start();
    for (bool agrees = true;;) {
      if (agrees && take_safe_moves(progress)) {
        if (reenactment_.is_explained(progress)) return {.result = Explanation::Result::explained, .states = spent()};
        note_obstacle(progress);
        fork(std::move(progress));
      }
      if (const Limit limit = exhausted()) {
        return {
            Explanation::Result::out_of_budget, {}, LimitExceeded(limit, machine_.program.limits).what(), 0, spent()};
      }
      if (forks_.empty()) return {Explanation::Result::impossible, {}, obstacle_, obstacle_line_, spent()};
      Fork& latest = forks_.back();
      const Move move = latest.untried.back();
      latest.untried.pop_back();
      schedule_.resize(latest.steps);
      if (latest.untried.empty()) {
        progress = std::move(latest.progress);
        fork_bytes_ -= latest.bytes;
        forks_.pop_back();
      } else {
        progress = latest.progress;
      }
      agrees = take(progress, move);
    }
  }

  /// Once `run` has explained the logs.
  trace::Trace schedule() {
    trace::Trace events;
    State state = machine_.start();
    for (const Move& move : schedule_) machine_.record(state, move, events);
    return events;
  }

 private:
  [[nodiscard]] std::uint64_t spent() const {
    return std::max(steps_, (work_ + fingerprinter_.words()) / words_per_state);
  }

  [[nodiscard]] Limit exhausted() const {
    if (machine_.program.limits.on_progress) machine_.program.limits.on_progress();
    const std::uint64_t bytes = fork_bytes_ + table_.bytes() + schedule_.capacity() * sizeof(Move);
    if (bytes > machine_.program.limits.memory) return &Limits::memory;
    return spent() > budget_ ? &Limits::states : nullptr;
  }

  bool take(LogPosition& progress, const Move& move) {
    ++steps_;
    schedule_.push_back(move);
    return reenactment_.take(progress, move);
  }

  /// False on a disagreement, or if the budget runs out.
  bool take_safe_moves(LogPosition& progress) {
    for (bool moved = true; moved;) {
      moved = false;
      for (std::size_t position = 0; position < progress.live.size();) {
        if (exhausted() != nullptr) return false;
        if (reenactment_.due_entry(progress) == nullptr && reenactment_.is_cut_off()) return true;
        work_ += 8;
        moves_.clear();
        reenactment_.add_agreeing_moves(progress, progress.live[position], moves_);
        const auto safe =
            std::ranges::find_if(moves_, [&](const Move& move) { return reenactment_.is_safe(progress, move); });
        if (safe == moves_.end()) {
          ++position;
          continue;
        }
        if (!take(progress, *safe)) return false;
        moved = true;
      }
    }
    return true;
  }

  void fork(LogPosition progress) {
    std::vector<Move> moves = candidates(progress);
    if (moves.empty() || (moves.size() > 1 && !is_new(progress))) return;
    const std::uint64_t size = sizeof(Fork) + 4 * sizeof(Task) + moves.size() * sizeof(Move) +
                               (progress.state.tasks.size() + progress.state.objects.size()) * sizeof(Value);
    fork_bytes_ += size;
    forks_.push_back({std::move(progress), std::move(moves), schedule_.size(), size});
  }

  bool is_new(LogPosition& progress) {
    std::ranges::sort(progress.live, {}, [&](TaskId id) { return progress.state.task(id).name; });
    Fingerprint fingerprint = fingerprinter_.of(progress.state, progress.live);
    for (const std::uint32_t count : progress.finished) fingerprint.add(count);
    for (const TaskId id : progress.spent) fingerprint.add(progress.state.task(id).name);
    return table_.insert(fingerprint).second;
  }

  std::vector<Move> candidates(const LogPosition& progress) {
    const LogEntry* due = reenactment_.due_entry(progress);
    const auto is_due = [&](TaskId id) { return due != nullptr && reenactment_.next_entry(progress, id) == due; };
    const auto found = std::ranges::find_if(progress.live, is_due);
    due_task_ = found == progress.live.end() ? no_index : *found;
    moves_.clear();
    for (const TaskId id : progress.live) reenactment_.add_agreeing_moves(progress, id, moves_);
    if (trust_ != Trust::none && due != nullptr) {
      std::erase_if(moves_, [&](const Move& move) {
        return is_too_early(progress, move, *due) || (trust_ == Trust::focused && !bears_on(progress, move, *due));
      });
    }
    std::ranges::sort(moves_, {}, [&](const Move& move) {
      return std::tuple(rank(progress, move), move.task, -move.choice, move.status);
    });
    if (trust_ == Trust::focused) drop_lookalikes(progress.state);
    return {moves_.rbegin(), moves_.rend()};
  }

  /// Of operations that would do the same to an object, the most urgent stands for all.
  void drop_lookalikes(const State& state) {
    std::set<std::tuple<Op, Status, std::int64_t, Value::Kind, std::int64_t>> seen;
    std::vector<Move> kept;
    for (const Move& move : moves_) {
      const bool comparable = move.object.is_object() && move.op != Op::select && move.op != Op::wait &&
                              move.op != Op::relock && !state.task(move.task).step.hidden;
      const bool first = seen.emplace(move.op, move.status, move.object.data, move.value.kind, move.value.data).second;
      if (first || !comparable || move.task == due_task_) kept.push_back(move);
    }
    moves_ = std::move(kept);
  }

  /// Lower goes first. A timeout fires only when nothing else helps, since a cancellation is never taken back.
  std::tuple<bool, bool, std::uint64_t> rank(const LogPosition& progress, const Move& move) {
    const LogEntry* next = reenactment_.next_entry(progress, move.task);
    const bool needless_block = move.status == Status::blocked && move.op != Op::wait && move.task != due_task_;
    // A later task is an inner one, whose timer cancels less.
    if (move.op == Op::timer) return {true, !is_above_due_task(progress.state, move.task), no_index - move.task};
    return {false, needless_block, next != nullptr ? next->deadline : UINT64_MAX};
  }

  [[nodiscard]] bool is_above_due_task(const State& state, TaskId id) const {
    TaskId below = due_task_;
    while (below != no_index && below != id) below = state.task(below).scope.task;
    return below == id;
  }

  bool is_too_early(const LogPosition& progress, const Move& move, const LogEntry& due) {
    const LogEntry* next = reenactment_.next_entry(progress, move.task);
    if (next == nullptr || !Reenactment::is_logged(progress.state, move)) return false;
    if (next->seen->began > due.seen->ended) return true;
    if (next->after == nullptr || next->after->position < progress.finished[next->after->log]) return false;
    return std::ranges::none_of(progress.live, [&](TaskId id) {
      return progress.state.task(id).step.blocked && reenactment_.next_entry(progress, id) == next->after;
    });
  }

  /// Operations on different objects commute, so the due one needs only those on its own, and what cancels it.
  bool bears_on(const LogPosition& progress, const Move& move, const LogEntry& due) {
    if (due_task_ == no_index) return true;
    const State& state = progress.state;
    const Step& step = state.task(due_task_).step;
    const trace::Event& wanted = due.event();
    const bool arrived = !step.hidden && (step.op == wanted.op || step.op == Op::relock);
    const bool wants_cancel = wanted.status == Status::cancelled || (wanted.op == Op::check && wanted.value == "1");
    if (move.op == Op::timer) return (wants_cancel || !arrived) && is_above_due_task(state, move.task);
    if (move.task == due_task_) return true;
    // An operation that blocks early changes only what a non-blocking one finds.
    if (move.status == Status::blocked && move.op != Op::wait) {
      const bool polls = step.op == Op::try_send || step.op == Op::try_recv || step.op == Op::select;
      if (!polls) return false;
    }
    if (!arrived || wants_cancel || !step.object.is_object() || step.op == Op::wait) return true;
    const Value object = move.op == Op::wait ? state.task(move.task).step.first : move.object;
    return object == step.object || (!object.is_set() && move.op != Op::print);
  }

  void note_obstacle(const LogPosition& progress) {
    if (!obstacle_.empty() && progress.due <= furthest_) return;
    furthest_ = progress.due;
    const LogEntry* due = reenactment_.due_entry(progress);
    obstacle_line_ = 0;
    if (due == nullptr) {
      obstacle_ = "a schedule gives every task what it saw, but none then ends with this verdict and output";
      return;
    }
    obstacle_ = fmt::format("no schedule lets {} see '{}' as its operation {}", due->event().task,
                            to_string(due->event()), due->position + 1);
    for (const TaskId id : progress.live) {
      if (reenactment_.next_entry(progress, id) == due) obstacle_line_ = progress.state.task(id).step.line;
    }
  }

  Machine& machine_;
  Reenactment reenactment_;
  Fingerprinter fingerprinter_;
  Trust trust_;
  std::uint64_t budget_;
  std::uint64_t steps_ = 0;
  std::uint64_t work_ = 0;
  FingerprintTable table_;
  std::vector<Fork> forks_;
  std::uint64_t fork_bytes_ = 0;
  std::vector<Move> schedule_;
  std::vector<Move> moves_;
  TaskId due_task_ = no_index;
  std::size_t furthest_ = 0;
  std::string obstacle_;
  std::uint32_t obstacle_line_ = 0;
};

}  // namespace

Explanation explain(const Scenario& scenario, std::span<const trace::Observation> observations,
                    const trace::Outcome& outcome, const Limits& limits, bool with_schedule) {
  const CompiledScenario program = compile(scenario, limits);
  Machine machine(program);
  const Logs logs(observations);
  Explanation result;
  std::uint64_t states = 0;
  for (const Trust trust : {Trust::focused, Trust::ordered, Trust::none}) {
    const std::uint64_t left = limits.states - std::min(states, limits.states);
    ScheduleSearch search(machine, logs, outcome, trust, trust == Trust::none ? left : left / 2);
    result = search.run();
    states += result.states;
    if (result.result != Explanation::Result::explained) continue;
    if (with_schedule) result.schedule = search.schedule();
    break;
  }
  result.states = states;
  return result;
}

}  // namespace twinrun::oracle
