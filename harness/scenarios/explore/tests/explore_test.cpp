#include <gmock/gmock.h>
#include <unistd.h>

#include <twinrun/explore/explore.hpp>
#include <twinrun/generate/generate.hpp>
#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/oracle/shrink.hpp>
#include <twinrun/reports/terminal.hpp>
#include <twinrun/search/hunt.hpp>

#include "scenarios.hpp"

namespace twinrun::exploring {
namespace {

using testing::HasSubstr;

const ExploreOptions schedule_only{.shrink_scenario = false};

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Explore, ShrinksToTheFewestSwitchesFromAnySeed) {
  for (const auto& [name, switches] : {std::pair("deadlock01", 2U), std::pair("twostage", 4U)}) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      const Explored explored = explore(bug(name), {.strategy = "random", .seed = seed, .shrink_scenario = false});
      EXPECT_LE(search::count_switches(search::schedule_of(explored.replay.value().steps)), switches)
          << to_text(explored.result);
    }
  }
}

TEST(Explore, ReportsInTheUsersLinesAndOffersASmallerScenario) {
  const oracle::Scenario scenario = bug("reorder_10");
  const Explored explored = explore(scenario);
  EXPECT_EQ(explored.replay.value().scenario, scenario.source);
  EXPECT_THAT(to_text(explored.result), HasSubstr("19 | assert(y == -1, \"saw a without b\")"));

  const oracle::Scenario smaller = oracle::parse(explored.smaller.value().replay.scenario);
  EXPECT_LT(oracle::count_statements(smaller), oracle::count_statements(scenario));
  EXPECT_TRUE(oracle::outcomes(smaller).allowed.contains({Verdict::pass, {}}));
  EXPECT_TRUE(replay(explored.smaller->replay).reproduced);
}

TEST(Explore, ALongReportEndsAtThePanic) {
  EXPECT_THAT(to_text(explore(bug("reorder_100"), schedule_only).result), HasSubstr("load(b) -> 0"));
}

TEST(Explore, APropertysFailureIsShrunkAndReplayed) {
  const auto scenario = oracle::parse("fn say(n) { print(n) }\nfn main() { scope { for i in 0..3 { spawn say(i) } } }");
  const Property property = [](const trace::Execution& run) -> std::optional<std::string> {
    return run.outcome.output.at(0) == "2" && !run.events.empty() ? std::optional("2 came first") : std::nullopt;
  };
  const Explored explored = explore(scenario, {.property = property});
  EXPECT_THAT(to_text(explored.result), HasSubstr("panic: 2 came first"));
  const Replay saved = parse_replay(to_json(explored.replay.value()));
  EXPECT_TRUE(replay(saved, {.property = property}).reproduced);
  EXPECT_TRUE(replay(saved).reproduced);
  EXPECT_FALSE(replay(saved, {.property = [](const auto&) { return std::nullopt; }}).reproduced);
}

TEST(Explore, TheCallerHearsOfEachExecutionAndCanInterrupt) {
  const auto stop_at_five = [](const HuntProgress& progress) {
    if (progress.executions == 5) throw std::out_of_range("enough");
  };
  EXPECT_THROW(explore(bug("etcd_6857_fixed"), {.before_execution = stop_at_five}), std::out_of_range);
}

TEST(Explore, ALivelocksReplayIsSmall) {
  const auto scenario = oracle::parse(R"(
    let flag = atomic(0)
    fn heartbeat() { store(flag, 1); store(flag, 0) }
    fn watch() { seen = load(flag); if seen == 1 { loop { yield() } } }
    fn main() { scope { spawn heartbeat(); spawn watch() } })");
  const oracle::Limits limits{.steps = 20'000};
  const Explored explored = explore(scenario, {.limits = limits});
  EXPECT_EQ(explored.result.verdict, Verdict::livelock);
  EXPECT_LE(explored.replay.value().steps.size(), 6U);
  EXPECT_TRUE(replay(*explored.replay, {.runtime = Runtime::p1, .limits = limits}).reproduced);
}

TEST(Explore, ALongRunThatCanEndIsNoLivelock) {
  const auto scenario = oracle::parse("fn main() { for i in 0..2000 { yield() } }");
  const Explored explored = explore(scenario, {.limits = {.steps = 1000}});
  EXPECT_EQ(explored.result.verdict, Verdict::inconclusive);
  EXPECT_THAT(to_text(explored.result), HasSubstr("--max-steps"));
}

TEST(Replay, ReproducesOnBothRuntimes) {
  for (const char* name :
       {"etcd_6857", "etcd_7492", "kubernetes_62464", "cancelled_permit", "stale_reply", "wronglock"}) {
    const Replay saved = parse_replay(to_json(explore(bug(name), schedule_only).replay.value()));
    for (const Runtime runtime : {Runtime::p1, Runtime::p2}) {
      const reports::ReplayResult result = replay(saved, {.runtime = runtime});
      EXPECT_TRUE(result.reproduced) << name;
      EXPECT_EQ(result.note, "") << name;
    }
  }
}

TEST(Replay, FollowsAnyTraceOfTheOracle) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    const oracle::Scenario scenario = generate::generate(seed);
    const auto outcomes = oracle::outcomes(scenario, {.limits = {.states = 2'000}, .witnesses = true});
    for (const auto& [outcome, events] : outcomes.witnesses) {
      const reports::ReplayResult result = replay(make_replay(scenario, events, outcome.verdict));
      ASSERT_EQ(result.note, "") << scenario.source << to_string(events);
      ASSERT_EQ(result.execution.outcome, outcome) << scenario.source << to_string(events);
    }
  }
}

const std::filesystem::path version_1_file =
    TWINRUN_SOURCE_DIR "/harness/scenarios/explore/tests/version_1.replay.json";

TEST(Replay, AFileOfVersion1StillWorks) {
  const reports::ReplayResult result = replay(load_replay(version_1_file));
  EXPECT_TRUE(result.reproduced);
  EXPECT_EQ(result.note, "");
}

TEST(Replay, LineEndsAndAByteOrderMarkChangeNothing) {
  const std::string clean = to_json(load_replay(version_1_file));
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : clean) saved += letter == '\n' ? std::string("\r\n") : std::string(1, letter);
  EXPECT_FALSE(parse_replay(saved).edited);
  EXPECT_EQ(to_json(parse_replay(saved)), clean);
}

TEST(Replay, ABadFileIsRefusedWithItsCause) {
  const std::string good = to_json(load_replay(version_1_file));
  std::vector<std::pair<std::string, std::string>> cases = {
      {"", "empty"},
      {"[]", "not a replay"},
      {"fn main() {}", "not valid JSON"},
      {std::string(100'000, '['), "nested too deeply"},
      {replaced(good, "\"version\": 1", "\"version\": 2"), "newer twinrun"},
      {replaced(good, "\"steps\"", "\"stops\""), "\"steps\" is missing"},
      {replaced(good, "\"deadlock\"", "7"), "\"verdict\" should be a string"},
      {replaced(good, "main spawn", "main spwan"), "step 1 is not"},
  };
  for (std::size_t length = 1; length < good.size() - 2; length += 7)
    cases.emplace_back(good.substr(0, length), "cut off");
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT([&] { parse_replay(text); }, testing::ThrowsMessage<ReplayError>(HasSubstr(cause)));
  }
}

TEST(Replay, SaysAtWhichStepItNoLongerFits) {
  const std::string good = to_json(explore(bug("deadlock01"), schedule_only).replay.value());
  const reports::ReplayResult result = replay(parse_replay(replaced(good, "spawn worker(b, a, -1)", "yield()")));
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_FALSE(result.reproduced);
  EXPECT_THAT(result.note, testing::AllOf(HasSubstr("no longer fits at step 2 "), HasSubstr("edited")));
}

TEST(Replay, IsSavedWithTheCommandThatRunsIt) {
  const auto folder = std::filesystem::temp_directory_path() / ("twinrun-replays-" + std::to_string(getpid()));
  Explored explored = explore(bug("deadlock01"), schedule_only);
  save(explored.replay.value(), folder / "new", "locks", explored.result.failure.value());
  const std::string path = folder / "new" / "locks.replay.json";
  EXPECT_THAT(explored.result.failure->command, testing::ElementsAre("twinrun", "replay", path));
  EXPECT_TRUE(replay(load_replay(path)).reproduced);
  EXPECT_THROW(save_replay(*explored.replay, path, "below-a-file"), ReplayError);
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace twinrun::exploring
