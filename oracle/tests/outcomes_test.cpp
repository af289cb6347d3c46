#include <twinrun/oracle/check.hpp>
#include <twinrun/oracle/outcomes.hpp>

#include "support.hpp"

namespace twinrun::oracle {
namespace {

/// `pass 1|2; panic`
std::string summary(const Outcomes& found) {
  std::string text;
  for (const auto& [verdict, output] : found.allowed) {
    text.append(text.empty() ? "" : "; ").append(to_string(verdict));
    for (const std::string& line : output) text.append(&line == output.data() ? " " : "|").append(line);
  }
  return text;
}

TEST(Outcomes, ConfirmTheCorpusWithLegalWitnesses) {
  // These have so many tasks that only a hunt can confirm them. What the oracle does find must still be right.
  const std::set<std::string> too_large{"close_then_send", "double_checked", "philosophers_8", "reorder_100",
                                        "twostage_100"};
  for (const char* folder : {"semantics", "bugs"}) {
    for (const auto& file : corpus_files(folder)) {
      SCOPED_TRACE(file);
      const Scenario scenario = load(file);
      const Outcomes found = outcomes(scenario, {.limits = {.states = 50'000}, .witnesses = true});
      EXPECT_TRUE(found.complete || too_large.contains(file.stem()));
      EXPECT_EQ(unmet_expectations(scenario.expectations, found.allowed, found.complete), std::vector<std::string>{});
      for (const trace::Outcome& outcome : found.allowed) {
        const Legality legality = check(scenario, {outcome, found.witnesses.at(outcome)});
        EXPECT_FALSE(legality.rejection) << to_string(*legality.rejection);
        EXPECT_EQ(legality.future == Future::cannot_end, outcome.verdict == Verdict::livelock);
      }
    }
  }
}

TEST(Outcomes, FollowTheLanguage) {
  const std::string prelude =
      "let c = channel(0)\nlet m = mutex()\nfn stuck() { recv(c) }\nfn boom() { panic(1) }\n"
      "fn nap(ms) { recv(c) }\nfn refuse(ms) { return cancelled }\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"print(-7 / 2, -7 % 2, 2 + 3 * 4, 9223372036854775807 + 1)", "pass -3 -1 14 -9223372036854775808"},
      {"x = -9223372036854775808; print(x / -1 == x, x % -1, -x == x)", "pass 1 0 1"},
      {R"(print(0 and 1 / 0, 2 or 1 / 0, 2 and 3, not 5, "a" == "a", 0 == ok, c == c))", "pass 0 1 1 0 1 0 1"},
      {"x = 1 / 0", "panic"},
      {"if ok { }", "panic"},
      {R"(x = "a" < "b")", "panic"},
      {"if 0 { x = 1 }; print(x)", "panic"},
      {"a = catch print(c); b = catch choose(0); d = catch channel(-1); e = catch recv(m); print(a, b, d, e)",
       "pass panicked panicked panicked panicked"},
      {"n = 3; for i in 0..n { n = 0; print(i); i = 9 }", "pass 0|1|2"},
      {"for i in 0..3 { if i == 0 { continue } else if i == 2 { break }; print(i) }", "pass 1"},
      {"x = choose(2); print(x)", "pass 0; pass 1"},
      {"x = choose(2); loop { catch with(m) { scope { break } } }; t = try_lock(m); print(x, t)", "pass 0 1; pass 1 1"},
      {"x = choose(2); catch scope { yield(); boom(); x = 5 }; print(x)", "pass 0; pass 1"},
      {"r = catch with(m) { unlock(m); return }; print(r)", "pass panicked"},
      {"r = catch scope { spawn boom(); return }; print(r)", "pass panicked"},
      {"scope { cancel(); r = catch scope { return }; print(r) }", "pass cancelled"},
      {"scope { cancel(); stuck(); print(1) }; print(2)", "pass 2"},
      {"me = self(); cancel(me); stuck(); print(1)", "pass"},
      {"me = self(); print(1); join(me)", "deadlock 1"},
      {"catch scope { t = spawn boom() }; r = catch join(t); print(r)", "pass panicked"},
      {"r = scope { t = spawn stuck(); shield { cancel() } }; v = join(t); print(r, v)", "pass ok cancelled"},
      {"select { }", "deadlock"},
      {"r = catch select { default { boom() } }; print(r)", "pass panicked"},
      {R"(handle("sleep", refuse) { r = catch sleep(1) }; print(r))", "pass cancelled"},
      {R"(timeout(1) { serve("e", nap) { r = perform("e", 1) } }; print(r))", "pass cancelled"},
      {R"(r = timeout(1) { serve("e", nap) { stuck() }; print(1) }; print(r))", "pass timed_out"},
      {"loop { yield() }", "livelock"},
      {"loop { print(1) }", "livelock"},
      {"loop { d = channel(1); scope { spawn refuse(d) } }", "livelock"},
      {"x = choose(2); loop { if x { break }; sleep(1) }", "pass; livelock"},
  };
  for (const auto& [body, expected] : cases) {
    const std::string text = std::string(prelude).append("fn main() { ").append(body).append(" }");
    for (const bool reduce : {true, false}) {
      const Outcomes found = outcomes(parse(text), {.reduce = reduce});
      EXPECT_EQ(summary(found), expected) << body;
      EXPECT_TRUE(found.complete) << body;
    }
  }
}

TEST(Outcomes, ConstantsAreMadeInOrder) {
  EXPECT_EQ(summary(outcomes(parse("let a = scope { x = 1; print(x) }\nlet b = a\nfn main() { print(b) }"))),
            "pass 1|ok");
  EXPECT_EQ(summary(outcomes(parse("let a = b\nlet b = 1\nfn main() { }"))), "panic");
}

TEST(Outcomes, SayWhatKindOfScenarioItIs) {
  const auto traits = [](const std::string& name) {
    const Outcomes found = outcomes(corpus_case(name));
    return std::vector{found.finite, found.cancellation, found.failing_task, found.timers};
  };
  EXPECT_EQ(traits("semantics/lost_update"), (std::vector{true, false, false, false}));
  EXPECT_EQ(traits("semantics/cancel_keeps_value"), (std::vector{true, true, false, false}));
  EXPECT_EQ(traits("semantics/join_claims_failure"), (std::vector{true, false, true, false}));
  EXPECT_EQ(traits("semantics/spin_on_sleeper"), (std::vector{false, false, false, true}));
}

TEST(Outcomes, TasksThatAreAlikeAreNotPermuted) { EXPECT_LT(outcomes(corpus_case("bugs/reorder_10")).states, 500); }

TEST(Outcomes, GiveUpHonestly) {
  const Scenario huge = corpus_case("bugs/twostage_100");
  const Outcomes few = outcomes(huge, {.limits = {.states = 20'000}});
  EXPECT_FALSE(few.complete || few.finite);
  EXPECT_TRUE(few.gave_up.contains("--max-states"));
  EXPECT_FALSE(few.allowed.contains({Verdict::livelock, {}}));
  EXPECT_TRUE(outcomes(huge, {.limits = {.memory = 100'000}}).gave_up.contains("--max-memory"));

  const Outcomes wide = outcomes(parse("fn main() { choose(1000000000000) }"), {.limits = {.states = 1000}});
  EXPECT_FALSE(wide.complete);
  const Outcomes endless = outcomes(parse("fn main() { loop { print(1); x = choose(2); if x { return } } }"));
  EXPECT_FALSE(endless.complete);
  EXPECT_TRUE(endless.allowed.contains({Verdict::pass, {"1"}}));
}

TEST(Outcomes, WrongExpectationsAreNamed) {
  const std::set<trace::Outcome> seen{{Verdict::pass, {"1"}}, {Verdict::panic, {}}};
  const Expectations expected = parse("fn main() { }\nexpect deadlock\nexpect output \"2\"").expectations;
  EXPECT_EQ(unmet_expectations(expected, seen, true),
            (std::vector<std::string>{"a passing execution prints \"1\", which is not expected",
                                      "an execution ends in panic, which is not expected",
                                      "deadlock is expected, but no execution ends so",
                                      "no passing execution prints \"2\", which is expected"}));
  EXPECT_EQ(unmet_expectations(expected, seen, false).size(), 2);
}

TEST(Limits, EachIsNamedWithItsFlag) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {std::string(2 << 20, '#'), "--max-file-size"},
      {"fn main() " + repeated("{ loop ", 50'000), "--max-nesting"},
      {"fn main() { " + repeated("if 1 { } else ", 20'000), "--max-nesting"},
      {"fn main() { x = " + repeated("(", 50'000), "--max-expression"},
      {"fn main() { x = 1" + repeated("+1", 50'000) + "}", "--max-expression"},
      {"fn main() { main() }", "--max-depth"},
      {"fn main() { scope { spawn main() } }", "--max-tasks"},
      {"fn main() { loop { } }", "--max-idle-steps"},
      {"fn main() { for i in 0..9999 { print(\"" + std::string(1000, 'x') + "\") } }", "--max-output"},
      {"fn main() { loop { mutex() } }", "--max-memory"},
  };
  for (const auto& [text, flag] : cases) {
    try {
      outcomes(parse(text), {.limits = {.tasks = 500, .idle_steps = 100'000, .memory = 4 << 20}});
      ADD_FAILURE() << flag;
    } catch (const LimitExceeded& exceeded) {
      EXPECT_EQ(exceeded.flag(), flag);
      EXPECT_TRUE(std::string(exceeded.what()).contains(flag));
    }
  }
}

}  // namespace
}  // namespace twinrun::oracle
