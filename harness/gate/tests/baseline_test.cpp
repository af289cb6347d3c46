#include <gmock/gmock.h>

#include <twinrun/gate/baseline.hpp>

namespace twinrun::gate {
namespace {

using reports::Check;
using reports::CheckStatus;
using reports::Report;
using testing::ElementsAre;
using testing::IsEmpty;

reports::ScenarioResult scenario_with(std::string name, CheckStatus status, bool proved = false) {
  return {.name = std::move(name), .checks = {{Check::legal, status, 1}}, .proved = proved};
}

Report last_wave() {
  return {.wave = "last",
          .scenarios = {scenario_with("breaks", CheckStatus::passed), scenario_with("mended", CheckStatus::failed),
                        scenario_with("broken", CheckStatus::failed), scenario_with("gone", CheckStatus::passed),
                        scenario_with("shallower", CheckStatus::passed, true),
                        scenario_with("unsure", CheckStatus::passed)},
          .fuzz = {.cases = 1, .operations = {{"roam", 1}}, .failures = {{.scenario = "case 7"}}},
          .mutants = {.mutants = {{.name = "split", .killed = true}}},
          .transitions = {{"idle", "ready", 3}, {"ready", "dead", 0}}};
}

Report this_wave() {
  return {.scenarios = {scenario_with("breaks", CheckStatus::failed), scenario_with("mended", CheckStatus::passed),
                        scenario_with("broken", CheckStatus::failed), scenario_with("added", CheckStatus::failed),
                        scenario_with("shallower", CheckStatus::passed),
                        scenario_with("unsure", CheckStatus::inconclusive)},
          .mutants = {.mutants = {{.name = "split"}}}};
}

TEST(Baseline, NamesEachKindOfChange) {
  const reports::Changes changes = changes_since(last_wave(), this_wave());
  EXPECT_THAT(changes.new_failures, ElementsAre("mutant split", "scenario added", "scenario breaks"));
  EXPECT_THAT(changes.fixed, ElementsAre("scenario mended"));
  EXPECT_THAT(changes.vanished, ElementsAre("scenario gone"));
  EXPECT_THAT(changes.lost_coverage,
              ElementsAre("shallower was proved, and is now only sampled",
                          "unsure no longer has a result for the check 'legal'",
                          "the transition from idle to ready is no longer reached", "no generated scenario used roam"));
}

TEST(Baseline, SaysWhichVanishedCasesWereFailing) {
  const Report now{.scenarios = {scenario_with("mended", CheckStatus::passed)}};
  EXPECT_THAT(changes_since(last_wave(), now).vanished_failures, ElementsAre("scenario broken"));
}

TEST(Baseline, NothingChangesAgainstItself) {
  const reports::Changes changes = changes_since(last_wave(), last_wave());
  for (const auto& list : {changes.new_failures, changes.fixed, changes.vanished, changes.lost_coverage}) {
    EXPECT_THAT(list, IsEmpty());
  }
}

TEST(Baseline, WhatAnotherShardRanHasNotVanished) {
  Report shard = this_wave();
  shard.shard = {1, 2};
  EXPECT_THAT(changes_since(last_wave(), shard).vanished, IsEmpty());
}

}  // namespace
}  // namespace twinrun::gate
