#include <utility>

#include <twinrun/checks/check.hpp>
#include <twinrun/generate/generate.hpp>
#include <twinrun/oracle/shrink.hpp>

#include "examine.hpp"
#include "mutants.hpp"

namespace twinrun::internals {
namespace {

/// So that the hunts from two starting seeds share no run.
constexpr std::uint64_t seeds_of_a_hunt = 1'000'000;

constexpr std::uint64_t seeds_for_each_scenario = 3;
constexpr std::uint64_t internals_runs_for_each_scenario = 10;
/// A smaller scenario needs another schedule to fail, so it gets this many times the runs.
constexpr std::uint64_t effort_while_shrinking = 10;

Catch in_internals_mode(const Subject& subject, std::uint64_t seed, std::uint64_t runs) {
  reports::InternalsResult result = examine(subject, {.seed = seed, .runs = runs});
  if (result.failures.empty()) return {result.runs};
  return {result.runs, std::move(result.failures.front())};
}

Catch generated_in_internals_mode(const oracle::Scenario& scenario, std::uint64_t seed, std::uint64_t effort) {
  return in_internals_mode(subject_of(scenario), seed, effort * internals_runs_for_each_scenario);
}

/// Identical and Legal.
Catch generated_in_seeded_mode(const oracle::Scenario& scenario, std::uint64_t seed, std::uint64_t effort) {
  checks::Options options = checks::fuzzing_options(seed);
  options.seeds = effort * seeds_for_each_scenario;
  options.free_runs = options.exhaustive_steps = 0;
  options.oracle_states = 1;
  Catch caught;
  const checks::Hooks hooks{.before_execution = [&](const checks::Activity&) { ++caught.runs; }};
  const auto check = [&] {
    reports::ScenarioResult result = checks::check(scenario, options, hooks);
    if (!result.failures.empty()) caught.failure = std::move(result.failures.front());
  };
  if (auto failure = run_undisturbed(check)) caught.failure = std::move(failure);
  return caught;
}

class Hunter {
 public:
  Hunter(std::uint64_t seed, std::uint64_t most_runs) : seed_(seed * seeds_of_a_hunt), most_runs_(most_runs) {}

  Catch among_cases() && {
    for (; goes_on(); ++seed_) {
      for (const Subject& subject : built_in_cases()) {
        if (goes_on() && !subject.preemptions) add(in_internals_mode(subject, seed_, 1));
      }
    }
    return std::move(total_);
  }

  Catch among_generated() && {
    for (; goes_on(); ++seed_) {
      const oracle::Scenario scenario = generate::generate(seed_);
      for (const Trial trial : {generated_in_seeded_mode, generated_in_internals_mode}) {
        if (goes_on() && add(trial(scenario, seed_, 1))) shrink(scenario, trial);
      }
    }
    return std::move(total_);
  }

 private:
  using Trial = Catch (*)(const oracle::Scenario&, std::uint64_t seed, std::uint64_t effort);

  bool goes_on() const { return !total_.failure && total_.runs < most_runs_; }

  bool add(Catch more) {
    total_.runs += more.runs;
    total_.failure = std::move(more.failure);
    if (total_.failure) total_.failure->searched.runs = total_.runs;
    return total_.failure.has_value();
  }

  void shrink(const oracle::Scenario& scenario, Trial trial) {
    reports::Failure& failure = *total_.failure;
    oracle::shrink(scenario, [&](const oracle::Scenario& candidate) {
      std::optional<reports::Failure> found = trial(candidate, seed_, effort_while_shrinking).failure;
      if (!found || found->check != failure.check || found->rule != failure.rule) return false;
      failure = std::move(*found);
      return true;
    });
    failure.searched.runs = total_.runs;
    failure.searched.statements_before_shrinking = oracle::count_statements(scenario);
    failure.command.clear();
  }

  std::uint64_t seed_;
  std::uint64_t most_runs_;
  Catch total_;
};

}  // namespace

Catch hunt(Battery battery, std::uint64_t seed, std::uint64_t most_runs) {
  Hunter hunter(seed, most_runs);
  return battery == Battery::cases ? std::move(hunter).among_cases() : std::move(hunter).among_generated();
}

}  // namespace twinrun::internals
