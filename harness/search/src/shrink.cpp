// Each attempt rearranges the best schedule so far and lets a Guide run it. What was really taken replaces the best if
// it fails in the same way and costs less, so the best always fits exactly.
#include <algorithm>
#include <tuple>
#include <utility>

#include <twinrun/search/hunt.hpp>

#include "guide.hpp"

namespace twinrun::search {
namespace {

using Moves = std::vector<Move>;

/// The budget is in steps, not in time, so that the result is the same on every machine.
constexpr std::uint64_t shrinking_budget = 1'500'000;
constexpr std::uint64_t least_cost_of_attempt = 200;
/// A run that outlasts its schedule by this much is taken for a livelock until the end, when the real limit decides.
constexpr std::uint64_t quick_livelock_steps = 5'000;

auto cost_of(const Schedule& schedule) {
  std::uint64_t answers = 0;
  for (const Move& move : schedule.moves) {
    for (const Answer& answer : move.answers) answers += answer.kind == detail::Choice::Kind::seed ? 0 : answer.value;
  }
  return std::tuple(count_switches(schedule), schedule.moves.size(), answers);
}

/// In steps. With many tasks, or a deep chain of them, a run is mostly making stacks, spelling names and looking
/// through the enabled steps.
std::uint64_t cost_of_tasks(const Schedule& schedule) {
  std::uint64_t letters = 0;
  for (const std::string& name : schedule.tasks) letters += name.size();
  return 2 * schedule.tasks.size() + (letters + schedule.tasks.size() * schedule.moves.size()) / 128;
}

class Shrinker {
 public:
  Shrinker(const Program& program, const trace::Execution& failure, Schedule named)
      : program_(program), failure_(failure), best_(std::move(named)) {}

  Schedule shrink() && {
    if (is_livelock()) keep_shortest_prefix();
    for (auto before = cost_of(best_);; before = cost_of(best_)) {
      drop_chunks();
      gather_tasks();
      merge_turns();
      simplify_answers();
      if (cost_of(best_) == before) return std::move(best_);
    }
  }

 private:
  bool is_livelock() const { return failure_.endless || failure_.outcome.verdict == Verdict::livelock; }
  bool has_budget() const { return spent_ < shrinking_budget; }
  const Moves& moves() const { return best_.moves; }

  bool attempt(const Moves& candidate) {
    if (candidate == moves()) return false;
    Guide guide(best_, candidate, is_livelock() ? Guide::Afterwards::fair : Guide::Afterwards::few_switches);
    Recorder recorder(guide, true);
    const std::uint64_t limit = is_livelock() ? candidate.size() + quick_livelock_steps : 2 * moves().size() + 100;
    const trace::Execution execution = program_.run_at_most(limit, recorder, false);
    spent_ += std::max(execution.steps, least_cost_of_attempt) + cost_of_tasks(recorder.schedule());
    if (!same_failure(failure_, execution)) return false;
    Schedule taken = recorder.schedule();
    taken.moves.resize(std::min(taken.moves.size(), guide.guided_steps()));
    if (cost_of(taken) >= cost_of(best_)) return false;
    best_ = std::move(taken);
    return true;
  }

  bool attempt_without(std::size_t first, std::size_t last) {
    Moves candidate(moves().begin(), moves().begin() + first);
    candidate.insert(candidate.end(), moves().begin() + last, moves().end());
    return attempt(candidate);
  }

  /// Swaps the moves before `middle` with those from it on.
  bool attempt_rotated(std::size_t first, std::size_t middle, std::size_t last) {
    Moves candidate = moves();
    std::rotate(candidate.begin() + first, candidate.begin() + middle, candidate.begin() + last);
    return attempt(candidate);
  }

  void keep_shortest_prefix() {
    for (std::size_t length = 0; length < moves().size(); length = 2 * length + 1) {
      if (attempt_without(length, moves().size())) return;
    }
  }

  void drop_chunks() {
    for (std::size_t size = moves().size(); size > moves().size() / 64; size /= 2) {
      for (std::size_t last = moves().size(); last >= size && has_budget();) {
        attempt_without(last - size, last);
        last = std::min(last - size, moves().size());
      }
    }
  }

  /// Gives a task one turn: after all others, where it began, or where it ended.
  void gather_tasks() {
    for (std::size_t task = 0; task < best_.tasks.size() && has_budget(); ++task) {
      const auto is_own = [task](const Move& move) { return move.task == task; };
      const auto is_other = [task](const Move& move) { return move.task != task; };
      Moves dropped = moves();
      std::erase_if(dropped, is_own);
      if (attempt(dropped)) continue;
      Moves early = moves();
      std::stable_partition(std::ranges::find_if(early, is_own), early.end(), is_own);
      if (attempt(early)) continue;
      Moves late = moves();
      std::stable_partition(late.begin(), std::find_if(late.rbegin(), late.rend(), is_own).base(), is_other);
      attempt(late);
    }
  }

  std::size_t end_of_turn(std::size_t first) const {
    std::size_t last = first;
    while (last < moves().size() && moves()[last].task == moves()[first].task) ++last;
    return last;
  }

  /// Joins each turn with the same task's next one, or else drops it or puts it behind the turn that follows.
  void merge_turns() {
    for (std::size_t first = 0; first < moves().size() && has_budget();) {
      const std::size_t last = end_of_turn(first);
      std::size_t next = last;
      while (next < moves().size() && moves()[next].task != moves()[first].task) ++next;
      const bool merged = next < moves().size() &&
                          (attempt_rotated(last, next, end_of_turn(next)) || attempt_rotated(first, last, next));
      if (!merged && !attempt_without(first, last) && !attempt_rotated(first, last, end_of_turn(last))) first = last;
    }
  }

  void simplify_answers() {
    for (std::size_t at = 0; at < moves().size() && has_budget(); ++at) {
      if (moves()[at].timer != Move::no_timer) {
        attempt_without(at, at + 1);
      } else if (std::ranges::any_of(moves()[at].answers, &Answer::value)) {
        Moves candidate = moves();
        candidate[at].answers.clear();
        attempt(candidate);
      }
    }
  }

  const Program& program_;
  const trace::Execution& failure_;
  Schedule best_;
  std::uint64_t spent_ = 0;
};

}  // namespace

std::optional<Witness> shrink(const Program& program, const Witness& witness) {
  Follower follower(witness.schedule);
  Recorder recorder(follower, true);
  // A message may hold an address, so the failure to keep is the one that this run gives.
  const trace::Execution failure = program.run(recorder, false);
  if (failure.outcome.verdict != witness.execution.outcome.verdict || follower.misfit()) return std::nullopt;

  const Schedule& whole = recorder.schedule();
  const Schedule shrunk = Shrinker(program, failure, whole).shrink();
  for (const Schedule* schedule : {&shrunk, &whole}) {
    Followed followed = follow(program, *schedule);
    if (followed.execution.outcome.verdict == failure.outcome.verdict && !followed.misfit) {
      return Witness{*schedule, std::move(followed.execution)};
    }
  }
  return std::nullopt;
}

}  // namespace twinrun::search
