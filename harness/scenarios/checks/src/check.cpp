#include <chrono>
#include <utility>

#include <twinrun/checks/check.hpp>

#include "inquiry.hpp"

namespace twinrun::checks {

CheckOptions fuzzing_options(std::uint64_t seed) {
  return {.first_seed = seed,
          .seeds = 2,
          .free_runs = 1,
          .extra_free_runs = 0,
          .exhaustive_steps = 2'000,
          .oracle_states = 1'000,
          .hunt_runs = 0,
          .expectations = false,
          .shrink = false};
}

reports::ScenarioResult check(const oracle::Scenario& scenario, const CheckOptions& options, const Hooks& hooks) {
  const auto start = std::chrono::steady_clock::now();
  Inquiry inquiry(scenario, options, hooks);
  // What a seed repeats comes first, so that it is the first failure that a person reads.
  if (options.seeds > 0) check_seeds(inquiry);
  if (options.exhaustive_steps > 0) check_complete(inquiry);
  if (options.free_runs > 0) check_allowed(inquiry);
  if (options.expectations) check_expectations(inquiry);
  inquiry.result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return std::move(inquiry.result);
}

}  // namespace twinrun::checks
