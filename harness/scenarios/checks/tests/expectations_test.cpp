#include <gtest/gtest.h>

#include <twinrun/reports/results.hpp>

#include "support.hpp"

namespace twinrun::checks {
namespace {

constexpr auto expect = reports::Check::expect;

oracle::Scenario expecting(oracle::Scenario scenario, oracle::Expectations expectations) {
  scenario.expectations = std::move(expectations);
  return scenario;
}

CheckOptions expectations_only() {
  CheckOptions options = no_checks;
  options.expectations = true;
  return options;
}

TEST(Expectations, AnUnexpectedDeadlockComesWithARealExecutionWhoeverFoundIt) {
  const oracle::Scenario scenario = expecting(oracle::load(corpus / "bugs/deadlock01.twin"), {});
  CheckOptions by_seeds = expectations_only();
  by_seeds.seeds = 100;
  CheckOptions by_hunt = expectations_only();
  by_hunt.oracle_states = 1;
  for (const auto& [options, finder] :
       {std::pair(expectations_only(), "the oracle's search"), {by_seeds, "random"}, {by_hunt, "auto"}}) {
    const reports::ScenarioResult result = check(scenario, options);
    ASSERT_EQ(result.failures.size(), 1U) << findings_of(result);
    const reports::Failure& failure = result.failures[0];
    EXPECT_EQ(failure.verdict, Verdict::deadlock);
    EXPECT_EQ(failure.searched.strategy, finder);
    EXPECT_FALSE(failure.execution.waiting.empty());
    EXPECT_FALSE(failure.execution.events.empty());
  }
}

TEST(Expectations, AFailureOfAFreeRunBecomesASchedule) {
  CheckOptions options = expectations_only();
  options.free_runs = 1;
  const reports::ScenarioResult result = check(oracle::parse("fn main() {\n yield()\n panic(\"no\")\n}"), options);
  ASSERT_EQ(result.failures.size(), 1U);
  EXPECT_EQ(result.failures[0].searched.strategy, "free runs");
  EXPECT_EQ(result.failures[0].execution.place.line, 3U);
  EXPECT_EQ(to_string(result.failures[0].execution.events), "main yield - - ok\nmain end - - panicked\n");
}

TEST(Expectations, AnUnexpectedOutputOrLivelockFails) {
  const auto wrong_lines = check(expecting(semantics_case("lost_update"), {.outputs = {{"2"}}}), expectations_only());
  ASSERT_EQ(wrong_lines.failures.size(), 1U);
  EXPECT_EQ(wrong_lines.failures[0].execution.outcome, (trace::Outcome{Verdict::pass, {"1"}}));

  const auto endless = check(expecting(semantics_case("livelock"), {}), expectations_only());
  ASSERT_EQ(endless.failures.size(), 1U);
  EXPECT_EQ(endless.failures[0].verdict, Verdict::livelock);
}

TEST(Expectations, AFailureThatNeverComesFailsOnlyIfEverythingWasSearched) {
  const oracle::Scenario scenario = expecting(semantics_case("lost_update"), {.verdicts = {Verdict::panic}});
  CheckOptions options = expectations_only();
  EXPECT_EQ(status_of(check(scenario, options), expect), reports::CheckStatus::failed);
  options.oracle_states = 1;
  options.hunt_runs = 20;
  EXPECT_EQ(status_of(check(scenario, options), expect), reports::CheckStatus::inconclusive);
}

}  // namespace
}  // namespace twinrun::checks
