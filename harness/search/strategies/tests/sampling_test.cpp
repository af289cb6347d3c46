#include <gmock/gmock.h>

#include <twinrun/explore/explore.hpp>
#include <twinrun/search/hunt.hpp>
#include <twinrun/strategies/explorer.hpp>

#include "scenarios.hpp"

namespace twinrun::exploring {
namespace {

TEST(Auto, FindsEveryFaultInEveryTrialAndNoneInAFixedForm) {
  constexpr std::uint64_t trials = 20;
  for (const auto& path : corpus_files("bugs")) {
    const oracle::Scenario scenario = oracle::load(path);
    const search::Program program = program_of(scenario);
    if (path.stem().string().ends_with("_fixed")) {
      EXPECT_FALSE(search::hunt(program, {.runs = 300}).found) << path;
      continue;
    }
    std::uint64_t runs = 0;
    for (std::uint64_t seed = 0; seed < trials; ++seed) {
      const search::Hunt hunt = search::hunt(program, {.seed = seed});
      ASSERT_TRUE(hunt.found) << path << " with seed " << seed;
      EXPECT_THAT(scenario.expectations.verdicts, ::testing::Contains(hunt.found->execution.outcome.verdict)) << path;
      runs += hunt.runs;
    }
    EXPECT_LE(runs, 30 * trials) << path;
  }
}

TEST(Auto, FindsFaultsThatNeedSeveralExactSwitches) {
  const std::filesystem::path folder = TWINRUN_SOURCE_DIR "/harness/development/bench/strategies/programs";
  std::uint64_t runs = 0;
  std::uint64_t trials = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    const oracle::Scenario scenario = oracle::load(path);
    for (std::uint64_t seed = 0; seed < 20; ++seed, ++trials) {
      const search::Hunt hunt = search::hunt(program_of(scenario), {.runs = 5'000, .seed = seed});
      ASSERT_TRUE(hunt.found) << path << " with seed " << seed;
      runs += hunt.runs;
    }
  }
  EXPECT_LE(runs, 60 * trials);
}

TEST(Strategies, EachFindsASimpleFault) {
  const auto scenario = bug("twostage");
  for (const std::string_view name : strategies::names()) {
    EXPECT_TRUE(search::hunt(program_of(scenario), {.strategy = std::string(name)}).found) << name;
  }
}

TEST(Strategies, NoneTakesASpinLoopForALivelock) {
  const auto scenario = oracle::parse(R"(
    let flag = atomic(0)
    let m = mutex()
    fn spin() { loop { with(m) { seen = load(flag) }; if seen == 1 { return } } }
    fn retry() {
      loop {
        result = timeout(1000) { for i in 0..30 { with(m) { } } }
        if result == ok { break }
      }
      store(flag, 1)
    }
    fn main() { scope { spawn spin(); spawn spin(); spawn retry() } })");
  for (const std::string_view name : strategies::names()) {
    const auto hunt =
        search::hunt(program_of(scenario, {.steps = 100'000}), {.strategy = std::string(name), .runs = 10});
    EXPECT_FALSE(hunt.found) << name;
  }
}

// A change to a strategy changes these figures. Another compiler or machine must not.
TEST(Strategies, ASeedMeansTheSameEverywhere) {
  const auto scenario = bug("twostage");
  std::string runs;
  for (const std::string_view name : strategies::names()) {
    runs += std::to_string(search::hunt(program_of(scenario), {.strategy = std::string(name), .seed = 5}).runs) + " ";
  }
  EXPECT_EQ(runs, "8 47 5 1 1 12 14 9 28 2 ");
}

TEST(Strategies, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT([] { strategies::make("pcr", 0); },
              ::testing::ThrowsMessage<std::invalid_argument>(::testing::HasSubstr("auto, random, pct")));
}

}  // namespace
}  // namespace twinrun::exploring
