#include <gtest/gtest.h>

#include <algorithm>

#include <twinrun/explore/explore.hpp>
#include <twinrun/generate/generate.hpp>
#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/strategies/exhaustive.hpp>

#include "scenarios.hpp"

namespace twinrun::exploring {
namespace {

struct Walked {
  std::set<trace::Outcome> outcomes;
  std::uint64_t runs = 0;
  bool exhausted = false;
  bool finished = false;
};

Walked walk(const oracle::Scenario& scenario, const strategies::ExhaustiveOptions& options, std::uint64_t runs) {
  const search::Program program = program_of(scenario, {.steps = 2'000});
  strategies::Exhaustive search(options);
  Walked walked;
  for (; !search.finished() && walked.runs < runs; ++walked.runs) {
    const trace::Outcome outcome = program.run(search, false).outcome;
    if (outcome.verdict != Verdict::inconclusive) walked.outcomes.insert(outcome);
  }
  walked.exhausted = search.exhausted();
  walked.finished = search.finished();
  return walked;
}

TEST(Exhaustive, ReductionKeepsTheOutcomesOfAThousandGeneratedScenarios) {
  std::uint64_t runs_saved = 0;
  for (std::uint64_t seed = 0, compared = 0; compared < 1000; ++seed) {
    ASSERT_LT(seed, 20'000U) << "too few generated scenarios are small enough";
    const oracle::Scenario scenario = generate::generate(seed);
    const Walked reduced = walk(scenario, {}, 40);
    if (!reduced.exhausted) continue;
    const Walked whole = walk(scenario, {.reduce = false}, 150);
    ASSERT_TRUE(std::ranges::includes(reduced.outcomes, whole.outcomes)) << scenario.file << "\n" << scenario.source;
    if (!whole.exhausted) continue;
    ASSERT_EQ(reduced.outcomes, whole.outcomes) << scenario.file << "\n" << scenario.source;
    runs_saved += whole.runs - reduced.runs;
    ++compared;
  }
  EXPECT_GT(runs_saved, 1000U);
}

TEST(Exhaustive, ReachesTheOraclesOutcomesInTheCorpus) {
  int proved = 0;
  for (const auto& path : corpus_files("semantics")) {
    const oracle::Scenario scenario = oracle::load(path);
    const oracle::Outcomes allowed = oracle::outcomes(scenario);
    if (!allowed.finite) continue;
    const Walked walked = walk(scenario, {}, 2'000);
    if (!walked.exhausted) continue;
    EXPECT_EQ(walked.outcomes, allowed.allowed) << path;
    ++proved;
  }
  EXPECT_GE(proved, 40);
}

TEST(Exhaustive, TakesOneRunForTasksThatShareNothing) {
  const auto scenario = oracle::parse(R"(
    fn work() { a = atomic(0); store(a, 1); load(a) }
    fn main() { scope { for i in 0..6 { spawn work() } } })");
  const Walked walked = walk(scenario, {}, 100);
  EXPECT_TRUE(walked.exhausted);
  EXPECT_EQ(walked.runs, 1U);
}

TEST(Exhaustive, APreemptionBoundLeavesOutWhatNeedsMore) {
  const auto scenario = bug("deadlock01");
  const trace::Outcome deadlock{Verdict::deadlock, {}};
  const Walked none = walk(scenario, {.preemptions = 0}, 10'000);
  EXPECT_TRUE(none.finished);
  EXPECT_FALSE(none.exhausted);
  EXPECT_FALSE(none.outcomes.contains(deadlock));
  EXPECT_TRUE(walk(scenario, {.preemptions = 1}, 10'000).outcomes.contains(deadlock));
}

TEST(Exhaustive, SaysWhenARunWasCutOff) {
  const Walked walked = walk(oracle::parse("fn main() { loop { yield() } }"), {}, 10);
  EXPECT_TRUE(walked.finished);
  EXPECT_FALSE(walked.exhausted);
}

}  // namespace
}  // namespace twinrun::exploring
