#include "examine.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include <twinrun/checks/check.hpp>
#include <twinrun/launch/runtimes.hpp>

#include "audit/auditor.hpp"
#include "machine/bounded_search.hpp"
#include "machine/sampler.hpp"

namespace twinrun::internals {
namespace {

using reports::CheckStatus;

constexpr std::uint64_t steps_of_search_for_each_run = 100'000;

reports::Failure failure_of(Violation violation, const Auditor& auditor) {
  return {.verdict = violation.verdict,
          .check = reports::Check::internals,
          .rule = std::move(violation.rule),
          .message = std::move(violation.message),
          .history = auditor.history()};
}

/// A machine that preempts nothing suits seeded mode, where one thread moves at a time.
std::optional<reports::Failure> run_undisturbed(detail::FunctionRef<void()> program) {
  Undisturbed strategy;
  Machine machine(strategy, 0, UINT64_MAX);
  TransitionCounts unread;
  const Auditor auditor(machine, unread);
  if (auto violation = machine.run(program)) return failure_of(std::move(*violation), auditor);
  return std::nullopt;
}

class Examination {
 public:
  Examination(const Workload& workload, const Effort& effort) : workload_(workload), effort_(effort) {}

  reports::InternalsResult result() && {
    const auto start = std::chrono::steady_clock::now();
    const std::optional<unsigned> bound = effort_.preemptions ? effort_.preemptions : workload_.preemptions;
    bound ? search(*bound) : sample();
    result_.transitions = counts_.list();
    result_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return std::move(result_);
  }

 private:
  void sample() {
    constexpr std::array<Setup, 5> setups{
        {{Runtime::p2, 2}, {Runtime::p2, 3}, {Runtime::p2, 2}, {Runtime::p2, 3}, {Runtime::p1, 1}}};
    for (std::uint64_t seed = effort_.seed; result_.runs < effort_.runs; ++seed) {
      ThreadSampler sampler(seed);
      if (reports::Failure* failure = run(workload_.only_on.value_or(setups[seed % setups.size()]), sampler, seed)) {
        failure->searched.strategy = "random";
        failure->command.insert(failure->command.end(), {"--runs", "1"});
        return;
      }
    }
  }

  void search(unsigned bound) {
    const std::vector<Setup> setups =
        workload_.only_on ? std::vector{*workload_.only_on} : std::vector<Setup>{{Runtime::p2, 2}, {Runtime::p1, 1}};
    result_.exhausted = std::ranges::all_of(setups, [&](const Setup& setup) { return search(bound, setup); });
    if (!result_.exhausted) result_.status = std::max(result_.status, CheckStatus::inconclusive);
    if (result_.failures.empty()) return;
    reports::Failure& failure = result_.failures.back();
    failure.searched.strategy = "exhaustive";
    failure.command.insert(failure.command.end(),
                           {"--runs", std::to_string(effort_.runs), "--preemptions", std::to_string(bound)});
  }

  bool search(unsigned bound, const Setup& setup) {
    BoundedSearch strategy(bound);
    do {
      if (steps_ / steps_of_search_for_each_run > std::max(effort_.runs, usual_runs)) return false;
      if (run(setup, strategy, effort_.seed)) return false;
    } while (strategy.advance());
    if (!strategy.diverged()) return !strategy.cut_short();
    keep({.verdict = Verdict::nondeterministic,
          .check = reports::Check::internals,
          .message = "the same schedule led to two different states"},
         setup, effort_.seed);
    return false;
  }

  /// Gives the failure, if any, for the caller to complete.
  reports::Failure* run(const Setup& setup, ThreadStrategy& strategy, std::uint64_t seed) {
    ++result_.runs;
    Machine machine(strategy, detail::scramble(seed), workload_.step_limit);
    const Auditor auditor(machine, counts_);
    Judgement judgement;
    if (auto violation = machine.run([&] { judgement = workload_.run(setup); })) {
      return &keep(failure_of(std::move(*violation), auditor), setup, seed);
    }
    steps_ += machine.steps();
    if (judgement.is_open) result_.status = CheckStatus::inconclusive;
    if (!judgement.failure) return nullptr;
    judgement.failure->history = auditor.history();
    return &keep(std::move(*judgement.failure), setup, seed);
  }

  reports::Failure& keep(reports::Failure failure, const Setup& setup, std::uint64_t seed) {
    failure.scenario = workload_.name;
    failure.source = workload_.source;
    failure.searched.runs = result_.runs;
    failure.seed = seed;
    failure.runtime = launch::name_of(setup.runtime);
    failure.workers = setup.runtime == Runtime::p1 ? 0 : setup.workers;
    failure.command = {workload_.name, "--seed", std::to_string(seed)};
    result_.status = CheckStatus::failed;
    return result_.failures.emplace_back(std::move(failure));
  }

  const Workload& workload_;
  const Effort& effort_;
  TransitionCounts counts_;
  std::uint64_t steps_ = 0;
  reports::InternalsResult result_{.name = workload_.name};
};

}  // namespace

reports::InternalsResult examine(const Workload& workload, const Effort& effort) {
  return Examination(workload, effort).result();
}

reports::InternalsResult examine_seeded(const oracle::Scenario& scenario, const Effort& effort) {
  checks::CheckOptions options = checks::fuzzing_options(effort.seed);
  options.seeds = effort.runs;
  options.free_runs = options.exhaustive_steps = 0;
  reports::InternalsResult result{.name = scenario.file};
  std::uint64_t seed = effort.seed;
  const checks::Hooks hooks{.before_execution = [&](const checks::CurrentRun& activity) {
    ++result.runs;
    seed = activity.seed.value_or(seed);
  }};
  const auto check = [&] { result.failures = checks::check(scenario, options, hooks).failures; };
  if (auto failure = run_undisturbed(check)) result.failures = {std::move(*failure)};
  for (reports::Failure& failure : result.failures) {
    failure.scenario = scenario.file;
    failure.source = scenario.source;
    failure.seed = seed;
    failure.command = {scenario.file, "--seed", std::to_string(seed), "--runs", "1"};
    result.status = CheckStatus::failed;
  }
  return result;
}

}  // namespace twinrun::internals
