#include <twinrun/oracle/check.hpp>
#include <twinrun/oracle/explain.hpp>

#include "support.hpp"

namespace twinrun::oracle {
namespace {

using Result = Explanation::Result;

/// Stamped as if they had happened one after the other.
std::vector<trace::Observation> logged(const std::string& text) {
  std::vector<trace::Observation> observations;
  for (const trace::Event& event : events_of(text)) {
    observations.push_back({event, 2 * observations.size(), 2 * observations.size() + 1});
  }
  return observations;
}

std::string racing_bumps(const std::string& second_load, const std::string& second_store, const std::string& total) {
  return "main spawn main.1 bump ok; main spawn main.2 bump ok; main.1 load main#1 0 ok; main.1 store main#1 1 ok;"
         "main.2 load main#1 " +
         second_load + " ok; main.2 store main#1 " + second_store +
         " ok; main check - 0 ok;"
         "main load main#1 " +
         total + " ok; main print - \"" + total + "\" ok";
}

TEST(Explain, FindsALegalScheduleEvenIfTheStampsMislead) {
  const Scenario scenario = corpus_case("semantics/lost_update");
  for (const auto& [log, total] : {std::pair{racing_bumps("1", "2", "2"), "2"}, {racing_bumps("0", "1", "1"), "1"}}) {
    const trace::Outcome outcome{Verdict::pass, {total}};
    const Explanation found = explain(scenario, logged(log), outcome);
    ASSERT_EQ(found.result, Result::explained) << found.message;
    EXPECT_FALSE(check(scenario, {outcome, found.schedule}).rejection);
  }
}

TEST(Explain, RefusesWhatNoScheduleGives) {
  const Scenario scenario = corpus_case("semantics/lost_update");
  const Explanation found = explain(scenario, logged(racing_bumps("1", "2", "1")), {Verdict::pass, {"1"}});
  EXPECT_EQ(found.result, Result::impossible);
  EXPECT_EQ(found.message, "no schedule lets main see 'main load main#1 1 ok' as its operation 4");
  EXPECT_EQ(found.line, 11);

  const std::string honest = racing_bumps("1", "2", "2");
  EXPECT_EQ(explain(scenario, logged(honest), {Verdict::pass, {"1"}}).result, Result::impossible);
  EXPECT_EQ(explain(scenario, logged(honest), {Verdict::deadlock, {"2"}}).result, Result::impossible);
  EXPECT_EQ(explain(scenario, logged(honest + "; main.3 yield - - ok"), {Verdict::pass, {"2"}}).result,
            Result::impossible);
  EXPECT_EQ(explain(scenario, logged(honest), {Verdict::pass, {"2"}}, {.states = 3}).result, Result::out_of_budget);
}

TEST(Explain, RefusesALostValue) {
  const Scenario scenario = corpus_case("semantics/cancel_keeps_value");
  const auto run = [&](const std::string& left) {
    auto observations = logged(
        "main spawn main.1 receiver ok; main send main#1 7 ok; main cancel main.1 - ok;"
        "main.1 recv main#1 - cancelled; main join main.1 - ok; main try_recv main#1 " +
        (left == "7" ? std::string("7 ok") : "- empty") + "; main print - - ok; main check - 0 ok");
    observations[6].event.value = trace::quote("cancelled " + left);
    return explain(scenario, observations, {Verdict::pass, {"cancelled " + left}}).result;
  };
  EXPECT_EQ(run("7"), Result::explained);
  EXPECT_EQ(run("empty"), Result::impossible);
}

TEST(Explain, CopesWithAHundredBlockedSenders) {
  const Scenario scenario = parse(
      "let c = channel(4)\nfn f(i) { send(c, i) }\n"
      "fn main() { scope { for i in 1..101 { spawn f(i) }; for i in 0..100 { recv(c) } } }");
  std::string text;
  for (int task = 1; task <= 100; ++task) text += "main spawn main." + std::to_string(task) + " f ok;";
  for (int turn = 0; turn < 100; ++turn) text += "main recv main#1 " + std::to_string(turn * 37 % 100 + 1) + " ok;";
  // Every send spans the whole run, so their own stamps say nothing.
  for (int task = 1; task <= 100; ++task)
    text += "main." + std::to_string(task) + " send main#1 " + std::to_string(task) + " ok;";
  auto observations = logged(text + "main check - 0 ok");
  for (auto& observation : observations) observation.began *= observation.event.op == trace::Op::send ? 0 : 1;
  const Explanation found = explain(scenario, observations, {}, {.states = 10'000});
  ASSERT_EQ(found.result, Result::explained) << found.message;
  EXPECT_FALSE(check(scenario, {{}, found.schedule}).rejection);
}

TEST(Explain, FindsTheOrderOfRequestsThatNobodyLogged) {
  const Scenario scenario = parse(
      "let a = atomic(0)\nfn count(i) { add(a, i) }\nfn f(i) { perform(\"e\", i) }\n"
      "fn main() { serve(\"e\", count) { scope { for i in 2..32 { spawn f(i) } } } }");
  std::string text;
  for (int task = 2; task < 32; ++task) text += "main spawn main." + std::to_string(task) + " f ok;";
  for (int turn = 0, sum = 0; turn < 30; sum += turn++ * 7 % 30 + 2) {
    text += "main.1 add main#1 " + std::to_string(sum) + " ok;";
  }
  const Explanation found = explain(scenario, logged(text + "main check - 0 ok"), {});
  ASSERT_EQ(found.result, Result::explained) << found.message;
  EXPECT_FALSE(check(scenario, {{}, found.schedule}).rejection);
}

TEST(Explain, ARunThatWasCutOffMayLackEachTasksLastEntry) {
  const Scenario scenario =
      parse("let c = channel(0)\nfn f() { loop { send(c, 1) } }\nfn main() { scope { spawn f(); loop { recv(c) } } }");
  const std::string start = "main spawn main.1 f ok; main recv main#1 1 ok";
  EXPECT_EQ(explain(scenario, logged(start), {Verdict::livelock, {}}).result, Result::explained);
  EXPECT_EQ(explain(scenario, logged(start + "; main recv main#1 1 ok"), {Verdict::livelock, {}}).result,
            Result::impossible);
}

}  // namespace
}  // namespace twinrun::oracle
