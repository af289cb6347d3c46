// The real runtimes pass: on the corpus, and on generated scenarios.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include <twinrun/generate/generate.hpp>
#include <twinrun/oracle/outcomes.hpp>

#include "support.hpp"

namespace twinrun::checks {
namespace {

using reports::CheckStatus;

std::vector<oracle::Scenario> scenarios_in(const char* folder) {
  std::vector<oracle::Scenario> scenarios;
  for (const auto& entry : std::filesystem::directory_iterator(corpus / folder)) {
    if (entry.path().extension() == ".twin") scenarios.push_back(oracle::load(entry.path()));
  }
  EXPECT_FALSE(scenarios.empty()) << folder;
  return scenarios;
}

TEST(Corpus, EveryRuleHoldsAndIsProvedWhereTheSchedulesAreFinite) {
  for (const oracle::Scenario& scenario : scenarios_in("semantics")) {
    const reports::ScenarioResult result = check(scenario, {.seeds = 10, .free_runs = 4, .extra_free_runs = 0});
    EXPECT_EQ(result.status(), CheckStatus::passed) << findings_of(result);
    EXPECT_EQ(result.proved, oracle::outcomes(scenario).finite) << findings_of(result);
  }
}

TEST(Corpus, EveryBugIsConfirmedAndNoRegressionIsBack) {
  const CheckOptions options{.seeds = 3,
                             .free_runs = 2,
                             .extra_free_runs = 0,
                             .exhaustive_steps = 2'000,
                             .oracle_states = 3'000,
                             .hunt_runs = 300};
  for (const char* folder : {"bugs", "regressions"}) {
    for (const oracle::Scenario& scenario : scenarios_in(folder)) {
      const reports::ScenarioResult result = check(scenario, options);
      EXPECT_EQ(result.status(), CheckStatus::passed) << findings_of(result);
    }
  }
}

TEST(Corpus, RacingTasksGiveOtherTracesUnderOtherSeeds) {
  CheckOptions options = no_checks;
  options.seeds = 8;
  for (const oracle::Scenario& scenario : scenarios_in("semantics")) {
    if (oracle::outcomes(scenario).allowed.size() == 1) continue;
    std::set<std::string> traces;
    check(scenario, options, {.after_execution = [&](const CurrentRun&, const trace::Execution& execution) {
            traces.insert(to_string(execution.events));
          }});
    EXPECT_GT(traces.size(), 1U) << scenario.file;
  }
}

TEST(Corpus, FreeRunsLoseAnUpdateAndKeepItOnBothRuntimes) {
  CheckOptions options = no_checks;
  options.free_runs = 1;
  options.extra_free_runs = 20'000;
  std::map<Runtime, std::set<std::string>> printed;
  const reports::ScenarioResult result =
      check(semantics_case("lost_update"), options,
            {.after_execution = [&](const CurrentRun& run, const trace::Execution& execution) {
              printed[run.runtime].insert(execution.outcome.output.at(0));
            }});
  const std::set<std::string> both = {"1", "2"};
  EXPECT_EQ(printed[Runtime::p1], both);
  EXPECT_EQ(printed[Runtime::p2], both);
  EXPECT_EQ(result.outcomes_seen, 2U);
  EXPECT_EQ(result.outcomes_allowed, 2U);
}

TEST(Generated, ScenariosPassTheFourChecksAndAThirdAreProved) {
  constexpr std::uint64_t cases = 300;
  std::uint64_t proved = 0;
  for (std::uint64_t seed = 0; seed < cases; ++seed) {
    const reports::ScenarioResult result = check(generate::generate(seed), fuzzing_options(seed));
    ASSERT_EQ(result.status(), CheckStatus::passed) << findings_of(result);
    proved += result.proved ? 1 : 0;
  }
  EXPECT_GE(proved, cases / 3);
}

}  // namespace
}  // namespace twinrun::checks
