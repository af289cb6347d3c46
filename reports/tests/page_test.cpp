#include <gmock/gmock.h>

#include <twinrun/reports/formats.hpp>

#include "samples.hpp"

namespace twinrun::reports {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string part_of(const std::string& page, std::string_view from, std::string_view to) {
  const std::size_t start = page.find(from);
  return start == std::string::npos ? "" : page.substr(start, page.find(to, start) - start);
}

std::string page_of(const Failure& failure, const std::string& input = "") {
  return to_html(Report{.scenarios = {{.name = failure.scenario, .path = input, .failures = {failure}}}});
}

TEST(Page, HeaderHasTheDateTheMutantAndTheFailuresThatVanished) {
  Report report = green_report();
  report.started = "2026-03-01T17:05:00Z";
  report.mutant = "split_task";
  report.changes = {.baseline_wave = "zero",
                    .vanished = {"scenario harmless", "scenario broken"},
                    .vanished_failures = {"scenario broken"}};
  EXPECT_THAT(part_of(to_html(report), "<header", "</header>"),
              testing::AllOf(HasSubstr("2026-03-01 17:05 UTC"), HasSubstr("split_task"), HasSubstr("scenario broken"),
                             Not(HasSubstr("harmless"))));
}

TEST(Page, EveryFailureHasANamedCardThatTheSummaryLinksTo) {
  Report report{.changes = Changes{.new_failures = {"scenario case59"}}};
  for (int at = 0; at < 60; ++at) {
    ScenarioResult& result =
        report.scenarios.emplace_back(sample_scenario("case" + std::to_string(at), CheckStatus::failed));
    result.failures[0].scenario = result.name;
  }
  const std::string page = to_html(report);
  EXPECT_THAT(part_of(page, "<header", "</header>"), HasSubstr(R"(<a href="#failure-2">case1</a>)"));
  EXPECT_THAT(part_of(page, R"(id="changes")", "</ul>"), HasSubstr(R"(<a href="#failure-60">scenario case59</a>)"));
  EXPECT_THAT(part_of(page, R"(id="scenarios")", "</table>"), HasSubstr(R"(<a href="#failure-60">case59</a>)"));
  EXPECT_THAT(part_of(page, R"(id="failure-60")", "</h3>"), HasSubstr("case59"));
}

TEST(Page, CaughtByNamesTheCaseAndTheRule) {
  Report report = green_report();
  report.mutants.mutants[0].failure = {
      .verdict = Verdict::illegal, .rule = "a task is in at most one queue", .scenario = "roam_meets_wake_up"};
  EXPECT_THAT(part_of(to_html(report), R"(data-heading="Caught by")", "</td>"),
              testing::AllOf(HasSubstr("roam_meets_wake_up"), HasSubstr("a task is in at most one queue")));
}

TEST(Page, LinksAndCommandsAreRelativeThoughTheStoredPathsAreNot) {
  Failure failure = sample_deadlock();
  failure.place = {"/builds/7/bank.twin (in /builds/7/bank.replay.json)", 5};
  failure.replay_file = "/builds/7/out/failures/my #1.replay.json";
  failure.searched.smaller_file = "/builds/7/out/failures/smaller.twin";
  failure.command = {"/builds/7/bin/twinrun", "replay", failure.replay_file};
  const std::string page = page_of(failure);
  EXPECT_THAT(page, Not(HasSubstr("builds")));
  EXPECT_THAT(page, HasSubstr(R"(href="failures/my%20%231.replay.json")"));
  EXPECT_THAT(page, HasSubstr(R"(href="failures/my%20%231.perfetto.json")"));
  EXPECT_THAT(page, HasSubstr("<code>twinrun replay &#39;failures/my #1.replay.json&#39;</code>"));
}

TEST(Page, ARegressionKeepsThePathItWasGivenByAndGetsNoLink) {
  Failure failure = sample_deadlock();
  failure.replay_file = "/builds/7/tests/failures/bank.replay.json";
  failure.command = {"/builds/7/bin/twinrun", "replay", failure.replay_file};
  const std::string page = page_of(failure, "tests/failures/bank.replay.json");
  EXPECT_THAT(page, HasSubstr("<code>twinrun replay tests/failures/bank.replay.json</code>"));
  EXPECT_THAT(page, Not(HasSubstr(R"(href="failures/)")));
}

TEST(Page, ALivelockIsFoldedAndItsLoopIsMarked) {
  Failure failure{.verdict = Verdict::livelock, .source = "store(flag, 2)\nload(flag)\n"};
  failure.execution.events.assign(500, {"main", trace::Op::load, {}, "flag", "2", {}, {"spin.twin", 2}});
  failure.execution.events[0] = {"main", trace::Op::store, {}, "flag", "2", {}, {"spin.twin", 1}};
  const std::string page = page_of(failure);
  const std::string lanes = part_of(page, R"(class="lanes")", "</svg>");
  EXPECT_THAT(part_of(lanes, "repeat without end", "</title>"),
              testing::AllOf(HasSubstr("loops"), HasSubstr("load(flag)")));
  EXPECT_LT(lanes.size(), 5'000U);
  EXPECT_THAT(page, HasSubstr(R"x(class="blamed">load(flag)<)x"));
  EXPECT_THAT(page, Not(HasSubstr(R"(class="blamed">store)")));
}

TEST(Page, LanesAndListShowRepeatsNotesTimeAndTheSwitchThatMatters) {
  using namespace std::chrono_literals;
  using enum trace::Op;
  Failure failure{.message = "oversold"};
  trace::Execution& execution = failure.execution;
  execution.outcome.verdict = Verdict::panic;
  execution.events.assign(60, {"alice", add, {}, "visits", "1", {}, {"shop.cpp", 3}});
  execution.events.push_back({"alice", load, {}, "left", "1", {}, {"shop.cpp", 4}});
  execution.events.push_back({"bob", timer, 0, "", "", {}, {"shop.cpp", 2}, 150ms});
  execution.events.push_back({"bob", store, {}, "left", "0", {}, {"shop.cpp", 5}, 150ms});
  execution.events.push_back({"alice", fail, {}, "", "", {}, {"shop.cpp", 6}, 150ms});
  execution.notes = {{61, "alice", "one is left"}};
  execution.orderings = {{60, 62}};
  const std::string page = page_of(failure);
  for (const std::string& part : {part_of(page, R"(class="lanes")", "</svg>"), part_of(page, "<ol", "</ol>")}) {
    EXPECT_THAT(part, testing::AllOf(HasSubstr("the row above, 59 times in all"), HasSubstr("note: one is left"),
                                     HasSubstr("virtual time 150 ms"), HasSubstr(">*61<"), HasSubstr(">*63<")));
  }
  EXPECT_THAT(page, HasSubstr("goes away if step 61"));
}

TEST(Page, AFailureOfCppShowsTheLinesAroundItsPlaces) {
  Failure failure{.message = "oversold", .scenario = "Shop.SellsOnce"};
  failure.place = {TWINRUN_SOURCE_DIR "/reports/tests/page_test.cpp", __LINE__};  // The line to blame.
  failure.execution.events = {{.task = "main", .place = {"/gone/shop.hpp", 3}}};
  const std::string page = page_of(failure);
  EXPECT_THAT(part_of(page, R"(class="blamed")", "</span>"), HasSubstr("The line to blame."));
  EXPECT_THAT(page, HasSubstr("shop.hpp:3"));
  EXPECT_THAT(page, Not(HasSubstr("gmock.h")));
  EXPECT_THAT(page, Not(HasSubstr(TWINRUN_SOURCE_DIR "/reports")));
}

}  // namespace
}  // namespace twinrun::reports
