#include "step_edits.hpp"

#include <algorithm>
#include <map>

#include "align.hpp"

namespace twinrun::search {
namespace {

constexpr std::size_t most_alignments = 24;
/// Long runs are aligned fewer times, so as to compare at most about this many pairs of steps.
constexpr std::size_t most_steps_compared = 2'000'000;
/// Weights are multiples of this, so that luck can break a tie and outweigh nothing.
constexpr std::int64_t unit_weight = 256;

/// Each line has the same luck in all tasks and all rounds, so a tie is broken the same way wherever it comes.
Pairs pair_steps(const TaskSteps& task, std::uint64_t luck, unsigned doubt) {
  std::vector<GapCosts> costs;
  for (const trace::Event* step : task.present) {
    detail::Random of_line(detail::combine(luck, step->place.line));
    const auto cost = [&] {
      return 8 * unit_weight + static_cast<std::int64_t>(of_line.below(unit_weight * (1 + doubt)));
    };
    GapCosts& gap = costs.emplace_back(cost(), cost());
    // To remove an unlock and the next lock would join two critical sections, which few edits do.
    if (step->op == trace::Op::unlock || step->op == trace::Op::read_unlock) gap.removed += unit_weight * (1 + doubt);
  }
  return align(task.saved.size(), costs, [&](std::size_t was, std::size_t is) -> std::int64_t {
    const trace::Event& old = *task.saved[was];
    const trace::Event& step = *task.present[is];
    if (old.op != step.op || (old.object.contains('#') && old.object != task.saved_objects[is])) return 0;
    return unit_weight * (64 + (old.value == step.value ? 3 : 0) + (old.place == step.place ? 4 : 0));
  });
}

/// What one alignment says of each statement.
class EditTally {
 public:
  /// What comes after the last pair was not reached in one of the runs, and so says nothing.
  void add(const TaskSteps& task, const Pairs& pairs) {
    const auto steps_at = [&](std::size_t at) -> Steps& {
      const trace::Event& step = *task.present[at];
      return statements_[{step.task, step.op, step.place.line}];
    };
    std::size_t was = 0;
    std::size_t is = 0;
    for (const auto& [kept_saved, kept_present] : pairs) {
      for (; is < kept_present; ++is) steps_at(is).unpaired.push_back(steps_at(is).count());
      std::vector<const trace::Event*> gap;
      for (const trace::Event& kept = *task.saved[kept_saved]; was < kept_saved; ++was) {
        if (task.saved[was]->op == kept.op && task.saved[was]->object == kept.object) gap.push_back(task.saved[was]);
      }
      Steps& steps = steps_at(is++);
      ++steps.paired;
      if (!gap.empty()) steps.gaps.push_back(std::move(gap));
      ++was;
    }
  }

  /// How many statements were edited, and how many steps go against the rule for their statement.
  std::size_t complexity() const {
    std::size_t sum = 0;
    for (const auto& [statement, steps] : statements_) {
      sum += std::min(steps.unpaired.size(), steps.paired + 1);
      if (!steps.is_new()) sum += std::min(steps.gaps.size(), steps.paired - steps.gaps.size() + 1);
    }
    return sum;
  }

  /// What happens in only some rounds may be an edit, or a branch that went the other way in one of the runs.
  StepEdits edits(bool trusts_single_steps) const {
    StepEdits edits;
    for (const auto& [statement, steps] : statements_) {
      if (trusts_single_steps ? steps.paired == 0 : steps.is_new()) {
        edits.inserted.insert(statement);
      } else if (trusts_single_steps) {
        for (const std::size_t nth : steps.unpaired) edits.inserted_once.emplace(statement, nth);
      }
      if (steps.gaps.empty() || (!trusts_single_steps && 2 * steps.gaps.size() <= steps.paired)) continue;
      const std::size_t in_each = std::ranges::min(steps.gaps, {}, [](const auto& gap) { return gap.size(); }).size();
      for (const auto& gap : steps.gaps) {
        edits.removed.insert(trusts_single_steps ? gap.begin() : gap.end() - in_each, gap.end());
      }
    }
    return edits;
  }

 private:
  struct Steps {
    std::size_t count() const { return paired + unpaired.size(); }
    bool is_new() const { return unpaired.size() > paired; }

    std::size_t paired = 0;
    std::vector<std::size_t> unpaired;  ///< How many came before each.
    std::vector<std::vector<const trace::Event*>>
        gaps;  ///< Unpaired saved steps just before a paired one, and like it.
  };

  std::map<Statement, Steps> statements_;
};

}  // namespace

StepEdits find_step_edits(std::span<const TaskSteps> tasks, unsigned doubt, detail::Random& random) {
  std::size_t compared = 1;
  for (const TaskSteps& task : tasks) compared += task.saved.size() * task.present.size();
  const auto draw = [&] {
    EditTally tally;
    const std::uint64_t luck = random.next();
    for (const TaskSteps& task : tasks) tally.add(task, pair_steps(task, luck, doubt));
    return tally;
  };
  EditTally simplest = draw();
  const std::size_t alignments = std::min(most_alignments >> (doubt / 2), most_steps_compared / compared);
  for (std::size_t made = 1; made < alignments && simplest.complexity() != 0; ++made) {
    if (EditTally other = draw(); other.complexity() < simplest.complexity()) simplest = std::move(other);
  }
  return simplest.edits(doubt > 0 && random.below(2) == 0);
}

}  // namespace twinrun::search
