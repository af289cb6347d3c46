// Livelocks, limits, and how a caller keeps watch.
#include <gtest/gtest.h>

#include <twinrun/checks/run_once.hpp>

#include "support.hpp"

namespace twinrun::checks {
namespace {

const char* const endless_counter = "let n = atomic(0)\nfn main() { loop { add(n, 1) } }";

TEST(Endless, ALivelockCostsFewStepsForEachSeed) {
  std::uint64_t steps = 0;
  const reports::ScenarioResult result = check(
      semantics_case("livelock"), {.seeds = 10, .free_runs = 5},
      {.after_execution = [&](const CurrentRun&, const trace::Execution& execution) { steps += execution.steps; }});
  EXPECT_EQ(result.status(), reports::CheckStatus::passed) << findings_of(result);
  EXPECT_LT(steps, 5'000U);
}

TEST(Endless, AFreeRunIsExplainedHoweverLongItTakesToReachItsLivelock) {
  CheckOptions options = no_checks;
  options.free_runs = 1;
  options.oracle_states = 100;
  const auto result = check(oracle::parse("fn main() { for i in 0..1000 { yield() }; loop { yield() } }"), options);
  EXPECT_EQ(result.status(), reports::CheckStatus::passed) << findings_of(result);
}

TEST(Endless, AStepLimitThatTheOracleCannotConfirmIsNoLivelock) {
  const oracle::Scenario scenario = oracle::parse(std::string(endless_counter) + "\nexpect livelock");
  const oracle::Limits limits{.steps = 500, .states = 2'000};
  const reports::ScenarioResult result = check(scenario, {.hunt_runs = 3, .limits = limits});
  EXPECT_EQ(result.status(), reports::CheckStatus::inconclusive) << findings_of(result);
  EXPECT_NE(result.find(reports::Check::legal)->note.find("--max-steps"), std::string::npos);
  EXPECT_THROW(run_once(scenario, {.seed = 1, .limits = limits}), oracle::LimitExceeded);
  EXPECT_THROW(run_once(scenario, {.limits = limits}), oracle::LimitExceeded);
}

TEST(Endless, OneRunIsALivelockIfTheOracleConfirmsIt) {
  // Every execution of the first is a livelock, and all but one in a trillion of the second.
  for (const char* text : {"fn main() { print(1); loop { yield() } }",
                           "fn main() { print(1); for i in 0..40 { c = choose(2); if c { loop { yield() } } } }"}) {
    for (const std::optional<std::uint64_t> seed : {std::optional<std::uint64_t>(), {1}}) {
      std::vector<std::string> lines;
      const auto keep = [&](std::string_view line) { lines.emplace_back(line); };
      const auto execution = run_once(oracle::parse(text), {.seed = seed, .on_line = keep, .limits = {.steps = 1'000}});
      EXPECT_EQ(execution.outcome.verdict, Verdict::livelock) << text;
      EXPECT_EQ(lines, std::vector<std::string>{"1"});
    }
  }
}

TEST(Endless, ASpinnerMayOutlastTheStepLimitBesideASleeper) {
  const oracle::Scenario scenario = oracle::parse(R"(
    let started = channel(0)
    let flag = atomic(0)
    fn setter() { timeout(100000) { send(started, 1); sleep(30); store(flag, 1) } }
    fn main() { scope { spawn setter(); recv(started); loop { v = load(flag); if v { break }; yield() } } })");
  for (const Runtime runtime : {Runtime::p1, Runtime::p2}) {
    EXPECT_EQ(run_once(scenario, {.runtime = runtime, .limits = {.steps = 20, .work = 200}}).outcome.verdict,
              Verdict::pass);
  }
}

TEST(Endless, ALivelockIsConfirmedAlthoughTheLimitWaitedForATimer) {
  const oracle::Scenario scenario = oracle::parse(R"(
    let started = channel(0)
    let flag = atomic(0)
    fn napper() { timeout(100000) { shield { send(started, 1); sleep(10); v = load(flag) } } }
    fn main() {
      v = load(flag)
      for i in 0..30 { c = choose(2); v = v or c }
      if v { scope { spawn napper(); recv(started); loop { yield() } } }
    })");
  for (const Runtime runtime : {Runtime::p1, Runtime::p2}) {
    EXPECT_EQ(run_once(scenario, {.runtime = runtime, .limits = {.steps = 60}}).outcome.verdict, Verdict::livelock);
  }
}

TEST(Hooks, MayInterruptAnExecutionOrASearch) {
  struct Interrupt {};
  const oracle::Scenario scenario = semantics_case("lost_update");
  EXPECT_THROW(check(scenario, {}, {.before_execution = [](const CurrentRun&) { throw Interrupt(); }}), Interrupt);
  EXPECT_THROW(check(scenario, no_checks, {.heartbeat = [] { throw Interrupt(); }}), Interrupt);
}

TEST(Hooks, TellWhichSeedRepeatsAnExecution) {
  const oracle::Scenario scenario = semantics_case("pipeline");
  CheckOptions options = no_checks;
  options.first_seed = 41;
  options.seeds = 3;
  unsigned repeated = 0;
  check(scenario, options, {.after_execution = [&](const CurrentRun& run, const trace::Execution& execution) {
          EXPECT_EQ(run_once(scenario, {.runtime = run.runtime, .seed = run.seed}).events, execution.events);
          ++repeated;
        }});
  EXPECT_EQ(repeated, 6U);
}

}  // namespace
}  // namespace twinrun::checks
