// The runtimes in internals mode, as they are and with each fault planted.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include <twinrun/oracle/language.hpp>
#include <twinrun/oracle/shrink.hpp>
#include <twinrun/reports/terminal.hpp>

#include "examine.hpp"
#include "mutants/mutants.hpp"

namespace twinrun::internals {
namespace {

using reports::CheckStatus;

const Workload& case_called(std::string_view name) {
  return *std::ranges::find(built_in_cases(), name, &Workload::name);
}

reports::InternalsResult passing(const Workload& workload, const Effort& effort) {
  reports::InternalsResult result = examine(workload, effort);
  EXPECT_EQ(result.status, CheckStatus::passed) << reports::to_text(std::vector{result});
  return result;
}

TEST(Internals, EveryCaseHoldsAndTheSmallOnesAreSearchedToTheEnd) {
  for (const Workload& workload : built_in_cases()) {
    EXPECT_EQ(passing(workload, {.runs = 200}).exhausted, workload.preemptions.has_value()) << workload.name;
  }
}

TEST(Internals, TheCorpusHoldsAndMakesEveryLegalTransition) {
  reports::Transitions total;
  for (const auto& file : std::filesystem::recursive_directory_iterator(TWINRUN_SOURCE_DIR "/corpus")) {
    if (file.path().extension() != ".twin") continue;
    reports::add_transitions(total, passing(subject_of(oracle::load(file)), {.runs = 30}).transitions);
  }
  EXPECT_EQ(total.size(), 11U);
  for (const reports::StateTransition& edge : total) EXPECT_GT(edge.count, 0U) << edge.from << " -> " << edge.to;
}

TEST(Internals, GeneratedScenariosHold) {
  const Catch caught = hunt(CheckSet::generated, 1, 5'000);
  EXPECT_FALSE(caught.failure) << caught.failure->source << reports::to_text(*caught.failure);
}

TEST(Internals, ASearchThatCannotEndIsInconclusive) {
  const Workload spinner = subject_of(oracle::parse("fn main() { for i in 0..2000 { yield() } }"));
  const reports::InternalsResult result = examine(spinner, {.preemptions = 0});
  EXPECT_EQ(result.status, CheckStatus::inconclusive);
  EXPECT_FALSE(result.exhausted);
}

TEST(Mutants, TheSearchOfASmallCaseFindsItsRace) {
  for (const auto& [mutant, name] : {std::pair{"split_task", "small_roam"},
                                     {"duplicating_steal", "small_steal"},
                                     {"lost_worker_wake_up", "small_blocked_worker"},
                                     {"early_signal_dropped", "small_waker"},
                                     {"timer_before_waiter", "small_sleep"},
                                     {"cancel_before_waiter", "small_cancel"}}) {
    const Planted fault(mutant_called(mutant).fault);
    EXPECT_EQ(examine(case_called(name), {}).status, CheckStatus::failed) << mutant;
  }
}

TEST(Mutants, EachIsCaughtAndAGeneratedScenarioShrinksToTwelveStatements) {
  for (const Mutant& mutant : mutants()) {
    const Planted fault(mutant.fault);
    const Catch caught = hunt(mutant.check_set, 0, 200'000);
    ASSERT_TRUE(caught.failure) << mutant.name;
    if (mutant.check_set != CheckSet::generated) continue;
    EXPECT_LE(oracle::count_statements(oracle::parse(caught.failure->source)), 12U) << caught.failure->source;
  }
}

TEST(Mutants, TheThreeNamedFaultsAreCaughtSoonAndRepeatFromTheirSeeds) {
  for (const auto& [name, words] : {std::pair{"split_task", "at most one"},
                                    {"strand_crosstalk", "than its owner"},
                                    {"starvation", "not the background one"}}) {
    const Planted fault(mutant_called(name).fault);
    Catch caught;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      caught = hunt(CheckSet::cases, seed, 1'000);
      ASSERT_TRUE(caught.failure) << name << " from seed " << seed;
    }
    reports::Failure& first = *caught.failure;
    first.searched.runs = 1;
    const std::string report = reports::to_text(first);
    EXPECT_THAT(report, testing::AllOf(testing::HasSubstr(words), testing::HasSubstr("History")));
    for (int repeat = 0; repeat < 100; ++repeat) {
      const reports::InternalsResult again = examine(case_called(first.scenario), {.seed = *first.seed, .runs = 1});
      ASSERT_EQ(reports::to_text(again.failures.at(0)), report);
    }
  }
}

}  // namespace
}  // namespace twinrun::internals
