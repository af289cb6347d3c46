#include "workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <memory>
#include <set>
#include <stdexcept>
#include <utility>

#include <twinrun/oracle/explain.hpp>
#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/oracle/shrink.hpp>
#include <twinrun/reports/digest.hpp>
#include <twinrun/runner/runner.hpp>

#include "thread.hpp"

namespace twinrun::internals {
namespace {

/// Listing the outcomes is a short cut, and not worth a long search.
constexpr std::uint64_t states_for_listing = 1'000;
constexpr std::uint64_t states_for_explaining = 200'000;

// Where the runner cuts a run off, in operations. One that may never end is first given only a few.
constexpr std::uint64_t operations_of_livelock = 200;
constexpr std::uint64_t most_operations = 50'000;
constexpr std::uint64_t steps_for_each_operation = 400;
/// For each fifty of a case's cost. A usual run has about a thousand.
constexpr std::uint64_t most_steps_of_a_case = 30'000;

class ScenarioJudge {
 public:
  explicit ScenarioJudge(oracle::Scenario scenario)
      : scenario_(std::move(scenario)),
        known_(oracle::outcomes(scenario_, {.limits = {.states = states_for_listing}})),
        may_livelock_(known_.complete ? known_.allowed.contains({Verdict::livelock, {}})
                                      : std::ranges::count(scenario_.expectations.verdicts, Verdict::livelock) > 0) {}

  void run(const Setup& setup) {
    const runner::Observed how{.runtime = setup.runtime,
                               .workers = setup.workers,
                               .step_limit = may_livelock_ ? operations_of_livelock : most_operations};
    const auto keep = [this](const runner::Observations& observed) {
      const plain::RunningAs helper(nullptr);
      observed_ = observed;
    };
    const auto refuse = [this](const std::exception& error) {
      const plain::RunningAs helper(nullptr);
      refusal_ = error.what();
      is_past_limit_ = dynamic_cast<const oracle::LimitExceeded*>(&error) != nullptr;
    };
    subject::run_scenario(scenario_, how, keep, refuse);
  }

  Judgement judge() {
    if (is_past_limit_) throw PastLimit(*refusal_);
    if (refusal_) throw std::runtime_error(*refusal_);
    runner::Observations observed = std::move(observed_);
    const trace::Outcome& outcome = observed.execution.outcome;
    if (outcome.verdict == Verdict::livelock && !may_livelock_) return {.is_open = true};
    const std::uint64_t digest = digest_of(observed);
    if (explained_.contains(digest)) return {};

    const oracle::Explanation explanation =
        oracle::explain(scenario_, observed.log, outcome, {.states = states_for_explaining});
    if (explanation.result == oracle::Explanation::Result::explained) {
      explained_.insert(digest);
      return {};
    }
    const bool listed = known_.allowed.contains(outcome);
    if (explanation.result == oracle::Explanation::Result::out_of_budget && (listed || !known_.complete)) {
      return {.is_open = !listed};
    }
    return {reports::Failure{.verdict = Verdict::illegal,
                             .check = reports::Check::allowed,
                             .message = fmt::format("no schedule explains a run that ends in {}: {}",
                                                    to_string(outcome.verdict), explanation.message),
                             .place = {scenario_.file, explanation.line},
                             .execution = std::move(observed.execution)}};
  }

 private:
  /// Of what each task saw. Most runs of a small scenario differ only in when they saw it.
  static std::uint64_t digest_of(const runner::Observations& observed) {
    std::uint64_t digest = reports::digest_of(to_string(observed.execution.outcome.verdict));
    for (const std::string& line : observed.execution.outcome.output) digest = reports::digest_of(line + '\n', digest);
    for (const trace::Observation& seen : observed.log) digest = reports::digest_of(to_string(seen.event), digest);
    return digest;
  }

  const oracle::Scenario scenario_;
  const oracle::Outcomes known_;
  const bool may_livelock_;
  std::set<std::uint64_t> explained_;
  // Of the latest run. An exception of the subject's would not outlast it.
  runner::Observations observed_;
  std::optional<std::string> refusal_;
  bool is_past_limit_ = false;
};

}  // namespace

std::vector<Workload> built_in_cases() {
  std::vector<Workload> cases;
  for (std::size_t index = 0; index < subject::case_count(); ++index) {
    const CaseFacts facts = subject::case_facts(index);
    cases.push_back({.name = std::string(facts.name),
                     .run = std::bind_front(subject::run_case, index),
                     .step_limit = most_steps_of_a_case * (1 + facts.cost / 50),
                     .suits = facts.suits,
                     .cost = facts.cost,
                     .is_small = facts.is_small,
                     .may_leak = facts.may_leak});
  }
  // Those that get few runs come first, so that a gross fault shows at once.
  std::ranges::stable_sort(cases, std::greater(), &Workload::cost);
  return cases;
}

Workload workload_of(oracle::Scenario scenario) {
  Workload workload{.name = scenario.file, .source = scenario.source};
  const auto judge = std::make_shared<ScenarioJudge>(std::move(scenario));
  workload.run = std::bind_front(&ScenarioJudge::run, judge);
  workload.judge = std::bind_front(&ScenarioJudge::judge, judge);
  workload.step_limit = most_operations * steps_for_each_operation;
  return workload;
}

}  // namespace twinrun::internals
