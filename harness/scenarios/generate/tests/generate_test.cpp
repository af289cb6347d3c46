#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include <twinrun/generate/generate.hpp>
#include <twinrun/oracle/check.hpp>
#include <twinrun/oracle/explain.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/oracle/shrink.hpp>

namespace twinrun::generate {
namespace {

using trace::Op;
using trace::Status;

struct Sample {
  oracle::Scenario scenario;
  oracle::Outcomes found;
};

constexpr std::size_t sample_count = 400;

const std::vector<Sample>& samples() {
  static const std::vector<Sample> all = [] {
    std::vector<Sample> made;
    for (std::uint64_t seed = 0; seed < sample_count; ++seed) {
      oracle::Scenario scenario = generate(seed);
      oracle::Outcomes found = oracle::outcomes(scenario, {.limits = {.states = 1000}, .witnesses = true});
      made.push_back({std::move(scenario), std::move(found)});
    }
    return made;
  }();
  return all;
}

/// What the tasks of a free run would have logged, had it gone like this trace. Not for a scenario that uses `serve`.
std::vector<trace::Observation> logs_of(const trace::Trace& events) {
  std::vector<trace::Observation> logs;
  std::map<std::string, trace::Observation> unfinished;
  const std::set unlogged{Op::fail, Op::end, Op::end_scope, Op::end_timeout, Op::timer};
  for (std::uint64_t now = 0; now < events.size(); ++now) {
    const trace::Event& event = events[now];
    if (unlogged.contains(event.op)) continue;
    trace::Observation& open = unfinished[event.task];
    if (event.op == Op::wake || event.op == Op::give_up) {
      open.event.status = event.status;
      open.event.choice = event.choice;
      open.event.object = event.object;
      const bool keeps_count = open.event.op == Op::acquire && event.op == Op::wake;
      if (open.event.op != Op::send && !keeps_count) open.event.value = event.value;
      if (open.event.op == Op::wait) continue;
    } else if (event.op != Op::relock) {
      open = {event, now};
    }
    open.ended = now;
    if (event.status != Status::blocked) logs.push_back(open);
  }
  return logs;
}

TEST(Generate, ASeedGivesOneScenario) {
  std::set<std::string> sources;
  for (const Sample& sample : samples()) sources.insert(sample.scenario.source);
  EXPECT_GT(sources.size(), sample_count * 9 / 10);
  EXPECT_EQ(generate(7).source, samples()[7].scenario.source);
}

TEST(Generate, CoversTheLanguage) {
  std::set<std::string> used;
  for (const Sample& sample : samples()) {
    for (const auto& entry : oracle::count_operations(sample.scenario)) used.insert(entry.first);
  }
  for (int builtin = 0; builtin <= static_cast<int>(oracle::Builtin::overflow); ++builtin) {
    const std::string name(to_string(static_cast<oracle::Builtin>(builtin)));
    EXPECT_TRUE(used.contains(name)) << name;
  }
  for (const char* word : {"spawn", "scope", "shield", "timeout", "with", "select", "after", "default", "handle",
                           "serve", "catch", "if", "for", "loop", "break", "return"}) {
    EXPECT_TRUE(used.contains(word)) << word;
  }
}

TEST(Generate, MostCasesAreSmallAndCanPass) {
  std::size_t small = 0;
  std::map<Verdict, std::size_t> with_verdict;
  for (const auto& [scenario, found] : samples()) {
    EXPECT_EQ(found.finite, found.complete) << scenario.source;
    small += found.complete && found.states <= 100 ? 1 : 0;
    std::set<Verdict> verdicts;
    for (const trace::Outcome& outcome : found.allowed) verdicts.insert(outcome.verdict);
    for (const Verdict verdict : verdicts) ++with_verdict[verdict];
  }
  EXPECT_GT(small, sample_count / 2);
  EXPECT_GT(with_verdict[Verdict::pass], sample_count * 8 / 10);
  EXPECT_GT(with_verdict[Verdict::deadlock], 0);
  EXPECT_GT(with_verdict[Verdict::panic], 0);
}

TEST(Properties, PrintingAndParsingGiveTheSameScenario) {
  for (const Sample& sample : samples()) EXPECT_TRUE(oracle::parse(print(sample.scenario)) == sample.scenario);
}

TEST(Properties, ReductionsLoseNoOutcome) {
  std::size_t compared = 0;
  for (const auto& [scenario, found] : samples()) {
    if (!found.complete) continue;
    const oracle::Outcomes plain = oracle::outcomes(scenario, {.limits = {.states = 3000}, .reduce = false});
    if (!plain.complete) continue;
    ++compared;
    EXPECT_TRUE(plain.allowed == found.allowed) << scenario.source;
  }
  EXPECT_GT(compared, sample_count / 2);
}

TEST(Properties, EveryWitnessIsLegal) {
  for (const auto& [scenario, found] : samples()) {
    const oracle::Checker checker(scenario);
    for (const auto& [outcome, events] : found.witnesses) {
      const auto rejection = checker.check({outcome, events}).rejection;
      EXPECT_FALSE(rejection) << scenario.source << to_string(*rejection);
    }
  }
}

TEST(Properties, TheLogsOfAWitnessAreExplainedWithOrWithoutStamps) {
  for (const auto& [scenario, found] : samples()) {
    if (found.witnesses.size() > 12 || oracle::count_operations(scenario).contains("serve")) continue;
    for (const auto& [outcome, events] : found.witnesses) {
      std::vector<trace::Observation> logs = logs_of(events);
      for (int round = 0; round < 2; ++round) {
        const oracle::Explanation explanation = oracle::explain(scenario, logs, outcome);
        ASSERT_EQ(explanation.result, oracle::Explanation::Result::explained)
            << scenario.source << to_string(events) << explanation.message;
        EXPECT_FALSE(oracle::check(scenario, {outcome, explanation.schedule}).rejection) << scenario.source;
        for (trace::Observation& entry : logs) entry.began = entry.ended = ~entry.ended;
      }
    }
  }
}

}  // namespace
}  // namespace twinrun::generate
