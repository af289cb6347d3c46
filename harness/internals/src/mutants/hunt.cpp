#include <algorithm>
#include <utility>

#include <twinrun/generate/generate.hpp>
#include <twinrun/oracle/shrink.hpp>

#include "../examine.hpp"
#include "mutants.hpp"

namespace twinrun::internals {
namespace {

/// So that the hunts from two starting seeds share no run.
constexpr std::uint64_t seeds_of_a_hunt = 1'000'000;

constexpr std::uint64_t runs_for_each_case = 10;
constexpr std::uint64_t runs_for_an_only_case = 300;
constexpr std::uint64_t seeds_for_each_scenario = 3;
constexpr std::uint64_t internals_runs_for_each_scenario = 10;
/// A smaller scenario needs another schedule to fail, so it gets this many times the runs.
constexpr std::uint64_t effort_while_shrinking = 10;

Catch catch_in(reports::InternalsResult result) {
  if (result.failures.empty()) return {result.runs};
  return {result.runs, std::move(result.failures.front())};
}

Catch generated_in_internals_mode(const oracle::Scenario& scenario, std::uint64_t seed, std::uint64_t effort) {
  return catch_in(examine(workload_of(scenario),
                          {.seed = seed, .runs = effort * internals_runs_for_each_scenario, .shrinks = false}));
}

Catch generated_in_seeded_mode(const oracle::Scenario& scenario, std::uint64_t seed, std::uint64_t effort) {
  return catch_in(examine_seeded(scenario, {.seed = seed, .runs = effort * seeds_for_each_scenario}));
}

class Hunter {
 public:
  using Attempt = Catch (*)(const oracle::Scenario&, std::uint64_t seed, std::uint64_t effort);

  explicit Hunter(const Effort& effort)
      : seed_(effort.seed * seeds_of_a_hunt), most_runs_(effort.runs), shrinks_(effort.shrinks) {}

  Catch among_cases(std::string_view only) && {
    std::vector<Workload> cases = built_in_cases();
    std::erase_if(cases, [&](const Workload& each) { return only.empty() ? each.is_small : each.name != only; });
    for (; goes_on(); ++seed_) {
      for (const Workload& workload : cases) {
        const std::uint64_t runs =
            std::min(only.empty() ? runs_for_each_case : runs_for_an_only_case, most_runs_ - total_.runs);
        if (add(catch_in(examine(workload, {.seed = seed_, .runs = runs, .shrinks = shrinks_}))) || !goes_on()) break;
      }
    }
    return std::move(total_);
  }

  Catch among_generated(Attempt trial) && {
    for (; goes_on(); ++seed_) {
      const oracle::Scenario scenario = generate::generate(seed_);
      if (!add(trial(scenario, seed_, 1))) continue;
      if (shrinks_) shrink(scenario, trial);
      total_.failure->command.clear();
    }
    return std::move(total_);
  }

 private:
  bool goes_on() const { return !total_.failure && total_.runs < most_runs_; }

  bool add(Catch more) {
    total_.runs += more.runs;
    total_.failure = std::move(more.failure);
    if (total_.failure) total_.failure->searched.runs = total_.runs;
    return total_.failure.has_value();
  }

  void shrink(const oracle::Scenario& scenario, Attempt trial) {
    reports::Failure& failure = *total_.failure;
    oracle::shrink(scenario, [&](const oracle::Scenario& candidate) {
      std::optional<reports::Failure> found = trial(candidate, seed_, effort_while_shrinking).failure;
      if (!found || found->check != failure.check || found->rule != failure.rule) return false;
      failure = std::move(*found);
      return true;
    });
    failure.searched.runs = total_.runs;
    failure.searched.statements_before_shrinking = oracle::count_statements(scenario);
  }

  std::uint64_t seed_;
  std::uint64_t most_runs_;
  bool shrinks_;
  Catch total_;
};

}  // namespace

Catch hunt(CheckSet check_set, std::string_view only_case, const Effort& effort) {
  if (check_set == CheckSet::cases) return Hunter(effort).among_cases(only_case);
  return Hunter(effort).among_generated(check_set == CheckSet::seeded ? generated_in_seeded_mode
                                                                      : generated_in_internals_mode);
}

}  // namespace twinrun::internals
