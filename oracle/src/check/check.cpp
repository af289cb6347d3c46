#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <twinrun/oracle/check.hpp>

#include "../search/state_graph.hpp"
#include "blame.hpp"

namespace twinrun::oracle {
namespace {

/// Takes the machine along one execution. Only a rejection looks at more than the event's own task.
class TraceWalker {
  using MaybeRejection = std::optional<Rejection>;

 public:
  TraceWalker(const CompiledScenario& program, const trace::Execution& execution)
      : execution_(execution), machine_(program), state_(machine_.start()) {
    ids_.emplace(trace::first_task, 0);
  }

  Legality follow() {
    for (; index_ < execution_.events.size(); ++index_) {
      const trace::Event& event = execution_.events[index_];
      if (MaybeRejection found = event.op == Op::wake ? wake(event) : step(event)) return {std::move(found)};
    }
    if (MaybeRejection found = verdict()) return {std::move(found)};
    if (execution_.outcome.verdict == Verdict::livelock) return {.future = future()};
    return {output()};
  }

 private:
  Rejection reject(Rule rule, std::string message, TaskId id, std::span<const Move> allowed = {}) {
    Rejection result{index_, rule, std::move(message), {}, id == no_index ? 0 : state_.task(id).step.line};
    for (const Move& move : allowed) result.allowed.push_back(to_string(machine_.event(state_, move)));
    return result;
  }

  [[nodiscard]] TaskId id_of(const std::string& name) const {
    const auto found = ids_.find(name);
    return found == ids_.end() ? no_index : found->second;
  }

  bool matches(const Move& move, const trace::Event& event) {
    const bool same_choice = event.choice ? std::cmp_equal(*event.choice, move.choice) : move.choice == Move::no_choice;
    return move.op == event.op && move.status == event.status && same_choice && machine_.event(state_, move) == event;
  }

  MaybeRejection step(const trace::Event& event) {
    if (!owed_.empty()) return missing_wake();
    const TaskId id = id_of(event.task);
    if (id == no_index) {
      return reject(Rule::program_order, fmt::format("no task {} has been spawned", event.task), no_index);
    }
    moves_.clear();
    if (event.op != Op::timer) {
      add_steps(machine_.program, state_, id, moves_);
    } else if (const auto timer = timer_move(state_, id, event.choice.value_or(0))) {
      moves_.push_back(*timer);
    }
    for (Move& move : moves_) {
      if (move.op == Op::choose && event.choice && std::cmp_less(*event.choice, count_choices(state_, move))) {
        move.choice = static_cast<std::int64_t>(*event.choice);
      }
      if (!matches(move, event)) continue;
      take(move, event);
      return std::nullopt;
    }
    moves_.clear();
    add_moves(machine_.program, state_, id, moves_);
    return reject(rule_broken_by(event, state_, id, moves_),
                  fmt::format("'{}' is not possible: {}", to_string(event), situation(id)), id, moves_);
  }

  void take(const Move& move, const trace::Event& event) {
    if (move.op == Op::spawn) ids_.emplace(event.object, state_.tasks.size());
    if (move.op == Op::print) printed_.push_back(move.value.index());
    cause_ = move;
    cause_line_ = state_.task(move.task).step.line;
    for (const Move& wake : machine_.take(state_, move)) owed_.emplace(wake.task, wake);
  }

  std::string situation(TaskId id) {
    const Task& task = state_.task(id);
    const std::string& name = machine_.names.task(task.name);
    if (task.ended) return name + " has ended";
    const std::string object = machine_.text(state_, task.step.object);
    return fmt::format("{} {} {}{}{}", name, task.step.blocked ? "is blocked in" : "stands before",
                       to_string(task.step.op), object.empty() ? "" : " ", object);
  }

  MaybeRejection wake(const trace::Event& event) {
    const TaskId id = id_of(event.task);
    if (const auto owed = owed_.find(id); owed != owed_.end() && matches(owed->second, event)) {
      owed_.erase(owed);
      return std::nullopt;
    }
    Rule rule = rule_of_wake(state_, cause_);
    if (id != no_index && owed_.empty()) {
      rule = state_.task(id).step.blocked ? rule_of_step(state_, id) : rule;
    }
    return reject_wake(rule, fmt::format("the step before does not cause '{}'", to_string(event)));
  }

  Rejection missing_wake() {
    const auto was_cancelled = [&](const auto& owed) { return state_.task(owed.first).cancelled(); };
    const bool lost = std::ranges::any_of(owed_, was_cancelled) && cause_.op != Op::close && cause_.object.is_object();
    return reject_wake(lost ? Rule::cancel_loses_nothing : rule_of_wake(state_, cause_),
                       "the step before completes a blocked operation, but no wake-up follows");
  }

  Rejection reject_wake(Rule rule, std::string message) {
    moves_.clear();
    for (const auto& owed : owed_) moves_.push_back(owed.second);
    std::ranges::sort(moves_, {}, &Move::task);
    Rejection result = reject(rule, std::move(message), no_index, moves_);
    result.line = cause_line_;
    return result;
  }

  MaybeRejection verdict() {
    const Verdict claimed = execution_.outcome.verdict;
    if (!owed_.empty() && claimed != Verdict::livelock) return missing_wake();
    moves_.clear();
    for (TaskId id = 0; id < state_.tasks.size(); ++id) add_moves(machine_.program, state_, id, moves_);
    Verdict actual = moves_.empty() ? Verdict::deadlock : Verdict::livelock;
    if (state_.ended()) actual = state_.task(0).failed() ? Verdict::panic : Verdict::pass;
    if (actual == claimed) return std::nullopt;

    const bool unfinished = actual == Verdict::livelock;
    Rule rule = state_.ended() ? Rule::failure_cancels : Rule::scope_waits;
    if (actual == Verdict::deadlock || claimed == Verdict::deadlock) rule = Rule::deadlock_detected;
    if (unfinished && claimed == Verdict::deadlock && moves_.front().op == Op::give_up) rule = Rule::cancel_stays;
    const std::string truth =
        unfinished ? "a step can still be taken" : fmt::format("it ends in {}", to_string(actual));
    return reject(rule, fmt::format("the verdict is {}, but by the trace {}", to_string(claimed), truth),
                  unfinished ? moves_.front().task : no_index, moves_);
  }

  MaybeRejection output() {
    const std::vector<std::string>& claimed = execution_.outcome.output;
    for (std::size_t line = 0; line < std::max(claimed.size(), printed_.size()); ++line) {
      const std::string shown = line < claimed.size() ? trace::quote(claimed[line]) : "nothing";
      const std::string due = line < printed_.size() ? trace::quote(machine_.names.line(printed_[line])) : "nothing";
      if (shown == due) continue;
      return reject(Rule::program_order,
                    fmt::format("line {} of the output is {}, but the trace prints {}", line + 1, shown, due),
                    no_index);
    }
    return std::nullopt;
  }

  Future future() {
    // The limits on one execution start afresh, since what follows is no part of this one.
    state_.printed = 0;
    machine_.occurred = {};
    try {
      const StateGraph graph = explore_states(machine_, state_, {.until_first_end = true});
      if (std::ranges::any_of(graph.nodes, &StateGraph::Node::is_end)) return Future::can_end;
      return graph.exhausted == nullptr ? Future::cannot_end : Future::unknown;
    } catch (const LimitExceeded&) {
      return Future::unknown;
    }
  }

  const trace::Execution& execution_;
  Machine machine_;
  State state_;
  std::size_t index_ = 0;
  std::unordered_map<std::string_view, TaskId> ids_;
  std::vector<Move> moves_;
  Move cause_;  ///< The last step.
  std::uint32_t cause_line_ = 0;
  std::unordered_map<TaskId, Move> owed_;  ///< Its wake-ups that have not been seen yet.
  std::vector<std::uint32_t> printed_;
};

}  // namespace

Checker::Checker(const Scenario& scenario, const Limits& limits)
    : program_(std::make_shared<const CompiledScenario>(compile(scenario, limits))) {}

Legality Checker::check(const trace::Execution& execution) const { return TraceWalker(*program_, execution).follow(); }

std::string to_string(const Rejection& rejection) {
  constexpr std::size_t most_shown = 4;
  std::string text = fmt::format("{} is broken at event {}", to_string(rejection.rule), rejection.event);
  if (rejection.line != 0) text += fmt::format(", line {}", rejection.line);
  text += ": " + rejection.message;
  for (std::size_t index = 0; index < std::min(rejection.allowed.size(), most_shown); ++index) {
    text += fmt::format("{} '{}'", index == 0 ? "; allowed:" : " or", rejection.allowed[index]);
  }
  return rejection.allowed.size() > most_shown ? text + " or others" : text;
}

}  // namespace twinrun::oracle
