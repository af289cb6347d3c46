#include "experiments.hpp"

#include <algorithm>

#include <twinrun/search/hunt.hpp>

#include "guide.hpp"

namespace twinrun::search {
namespace {

constexpr std::uint64_t least_cost_of_run = 200;

/// In steps. With many tasks, or a deep chain of them, a run is mostly making stacks, spelling names and looking
/// through the enabled steps.
std::uint64_t cost_of_tasks(const Schedule& schedule) {
  std::uint64_t letters = 0;
  for (const std::string& name : schedule.tasks) letters += name.size();
  return 2 * schedule.tasks.size() + (letters + schedule.tasks.size() * schedule.moves.size()) / 128;
}

}  // namespace

Experiments::Experiments(const Program& program, const trace::Execution& failure, const Schedule& failing)
    : program_(program),
      failure_(failure),
      first_length_(failing.moves.size()),
      has_mishaps_(std::ranges::any_of(failing.moves, has_mishap)) {}

std::optional<Taken> Experiments::run(const Schedule& names, std::span<const Move> moves,
                                      const std::vector<Mishap>* mishaps) {
  using enum Guide::Afterwards;
  const Guide::Afterwards after_ending = failure_.waiting.empty() && finishes_tasks_ ? finish_tasks : few_switches;
  Guide guide(names, moves, is_endless() ? fair : after_ending);
  const std::uint64_t limit = is_endless() ? moves.size() + quick_livelock_steps
                                           : 2 * std::min<std::uint64_t>(names.moves.size(), first_length_) + 100;
  std::optional<Taken> taken = run(guide, limit, mishaps);
  if (taken && guide.guided_steps() < taken->schedule.moves.size()) {
    taken->schedule.moves.resize(guide.guided_steps());
    taken->mishaps.resize(
        std::min<std::size_t>(taken->mishaps.size(), std::ranges::count_if(taken->schedule.moves, has_mishap)));
  }
  return taken;
}

std::optional<Taken> Experiments::run(detail::Strategy& strategy, std::uint64_t limit,
                                      const std::vector<Mishap>* mishaps) {
  MishapWatch watch(strategy);
  if (mishaps != nullptr) watch.impose(*mishaps);
  Recorder recorder(has_mishaps_ ? watch : strategy, true);
  const trace::Execution execution = program_.run_at_most(limit, recorder, false);
  spent_ += std::max(execution.steps, least_cost_of_run) + cost_of_tasks(recorder.schedule());
  if (!same_failure(failure_, execution)) return std::nullopt;
  return Taken{recorder.schedule(), has_mishaps_ ? watch.mishaps_of(recorder.schedule()) : std::vector<Mishap>()};
}

}  // namespace twinrun::search
