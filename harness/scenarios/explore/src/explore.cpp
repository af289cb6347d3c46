#include <twinrun/explore/explore.hpp>
#include <twinrun/oracle/shrink.hpp>
#include <twinrun/strategies/explorer.hpp>

#include "judged_scenario.hpp"

namespace twinrun::exploring {
namespace {

/// A property may rely on what its scenario always prints. If it cannot judge a cut-down one, that is of no use.
Property tolerant(const Property& property) {
  if (!property) return {};
  return [&property](const trace::Execution& execution) -> std::optional<std::string> {
    try {
      return property(execution);
    } catch (const std::exception&) {
      return "the property does not apply";
    }
  };
}

/// Looks for a scenario with less in it that fails as `failure` did.
class ScenarioShrinker {
 public:
  ScenarioShrinker(const ExploreOptions& options, Meter& meter, const trace::Execution& failure)
      : options_(options),
        property_(tolerant(options.property)),
        meter_(meter),
        failure_(failure),
        limits_(options.limits),
        last_step_(meter.steps + budget) {
    // Cutting a scenario about easily makes a loop endless.
    limits_.steps = std::min(limits_.steps, 8 * failure.steps + 400);
    limits_.idle_steps = std::min<std::uint64_t>(limits_.idle_steps, 20'000);
  }

  std::optional<Repeatable> shrink(const oracle::Scenario& original) {
    try {
      // Deleting the write that an assertion waits for makes it fail always, which is no longer the same fault.
      const bool must_pass_too = can_pass(original);
      const oracle::Scenario smaller = oracle::shrink(original, [&](const oracle::Scenario& candidate) {
        return meter_.steps < last_step_ && (!must_pass_too || can_pass(candidate)) && find_failure(candidate);
      });
      const auto found = smaller == original ? std::nullopt : find_failure(smaller);
      return found ? JudgedScenario(smaller, options_.limits, property_, meter_).shrink(*found) : std::nullopt;
    } catch (const oracle::LimitExceeded&) {
      return std::nullopt;  // The original needs more than the tighter limits allow.
    }
  }

 private:
  static constexpr std::uint64_t budget = 2'000'000;
  static constexpr std::uint64_t runs_per_candidate = 100;

  bool can_pass(const oracle::Scenario& scenario) {
    JudgedScenario subject(scenario, limits_, property_, meter_);
    const search::Program program = subject.program_for(Verdict::pass);
    const auto explorer = strategies::make("auto", options_.seed);
    for (std::uint64_t run = 0; run < runs_per_candidate / 4; ++run) {
      if (program.run(*explorer, false).outcome.verdict == Verdict::pass) return true;
    }
    return false;
  }

  std::optional<search::Witness> find_failure(const oracle::Scenario& scenario) {
    JudgedScenario subject(scenario, limits_, property_, meter_);
    const auto is_same = [&](const trace::Execution& other) { return search::same_failure(failure_, other, false); };
    const search::HuntOptions hunt{.runs = runs_per_candidate, .seed = options_.seed, .wanted = is_same};
    return search::hunt(subject.program_for(Verdict::pass), hunt).found;
  }

  const ExploreOptions& options_;
  Property property_;
  Meter& meter_;
  const trace::Execution& failure_;
  oracle::Limits limits_;
  std::uint64_t last_step_;
};

}  // namespace

Explored explore(const oracle::Scenario& scenario, const ExploreOptions& options) {
  Meter meter(options.before_execution);
  JudgedScenario subject(scenario, options.limits, options.property, meter);
  const search::Hunt hunt = search::hunt(subject.program_for(Verdict::pass),
                                         {.strategy = options.strategy, .runs = options.runs, .seed = options.seed});
  Explored explored{.result = {.runs = hunt.runs, .exhausted = hunt.exhausted}};
  if (!hunt.found) return explored;

  meter.start_shrinking();
  std::optional<Repeatable> shrunk = subject.shrink(*hunt.found);
  reports::Failure& failure = explored.result.failure.emplace(
      shrunk ? std::move(shrunk->failure)
             : reports::Failure{
                   .verdict = Verdict::nondeterministic,
                   .message = "a run failed, and the same steps then did not: " + hunt.found->execution.message,
                   .scenario = scenario.file,
                   .source = scenario.source});
  failure.searched.runs = hunt.runs;
  failure.searched.strategy = options.strategy;
  failure.seed = options.seed;
  explored.result.verdict = failure.verdict;
  if (shrunk) explored.replay = std::move(shrunk->replay);

  if (options.shrink_scenario && (failure.verdict == Verdict::panic || failure.verdict == Verdict::deadlock)) {
    trace::Execution original = failure.execution;
    original.outcome.verdict = failure.verdict;
    explored.smaller = ScenarioShrinker(options, meter, original).shrink(scenario);
  }
  if (explored.smaller) {
    explored.smaller->failure.searched.statements_before_shrinking = oracle::count_statements(scenario);
  }
  return explored;
}

void save(const Replay& replay, const std::filesystem::path& folder, std::string_view name, reports::Failure& failure) {
  failure.replay_file = save_replay(replay, folder, name);
  const bool looks_like_option = failure.replay_file.starts_with('-');
  failure.command = {"twinrun", "replay", (looks_like_option ? "./" : "") + failure.replay_file};
}

}  // namespace twinrun::exploring
