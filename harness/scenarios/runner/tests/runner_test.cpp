#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include <twinrun/launch/random_strategy.hpp>
#include <twinrun/oracle/check.hpp>
#include <twinrun/oracle/explain.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/runner/runner.hpp>

namespace twinrun::runner {
namespace {

using Lines = std::vector<std::string>;

trace::Execution run_with_seed(const Runner& runner, const SeededRun& how = {}, std::uint64_t seed = 0) {
  launch::RandomStrategy strategy(seed);
  return runner.run(strategy, how);
}

struct Meaning {
  const char* text;
  Verdict verdict;
  Lines output{};
};

// Each has one outcome, whatever the schedule.
const std::vector<Meaning> meanings = {
    {"fn main() { m = -9223372036854775807 - 1; print(m / -1, m % -1, m - 1, -7 / 2, -7 % 2) }",
     Verdict::pass,
     {"-9223372036854775808 0 9223372036854775807 -3 -1"}},
    {R"(fn main() { print(0 and 1 / 0, 5 or 1 / 0, "a" == "a", "1" == 1, not 3, ok) })",
     Verdict::pass,
     {"0 1 1 0 0 ok"}},
    {"fn main() { n = 3; for i in 0..n { n = 9; print(i); i = 7; if n { continue }; print(n) } }",
     Verdict::pass,
     {"0", "1", "2"}},
    {"let a = early()\nlet b = 1\nfn early() { return b }\nfn main() { }", Verdict::panic},
    {"fn main() { a = catch channel(-1); b = catch choose(0); c = catch roam(4); d = catch load(1); print(a, b, c, d) "
     "}",
     Verdict::pass,
     {"panicked panicked panicked panicked"}},
    {"fn main() { m = mutex(); print(1); print(m) }", Verdict::panic, {"1"}},
    {"let m = mutex()\nfn f() { with(m) { unlock(m); return 1 } }\nfn main() { r = catch f(); print(r) }",
     Verdict::pass,
     {"panicked"}},
    {"let m = mutex()\nlet l = rwlock()\nfn f() { lock(m); read_lock(l); read_lock(l); panic(1) }\n"
     "fn main() { catch scope { spawn f() }; lock(m); lock(l); print(1) }",
     Verdict::pass,
     {"1"}},
    {"fn main() { c = channel(0); r = timeout(1) { recv(c) }; print(r) }", Verdict::pass, {"timed_out"}},
    {"fn main() { select { after(9) { print(0) }; after(5) { print(1) }; after(5) { print(2) } } }",
     Verdict::pass,
     {"1"}},
    {"fn main() { c = channel(9223372036854775807); send(c, c); v = recv(c); print(v == c) }", Verdict::pass, {"1"}},
    {"let c = channel(0)\nfn f() { me = self(); send(c, me); return 4 }\n"
     "fn main() { scope { t = spawn f(); u = recv(c); r = join(u); print(t == u, r) } }",
     Verdict::pass,
     {"1 4"}},
    {"fn f() { c = channel(0); recv(c) }\nfn main() { scope { t = spawn f(); cancel(t); r = join(t); print(r) } }",
     Verdict::pass,
     {"cancelled"}},
    {"fn a(v) { return v + 1 }\nfn b(v) { r = perform(\"a\", v); return r * 2 }\n"
     "fn main() { handle(\"a\", a) { serve(\"b\", b) { x = perform(\"a\", 1); y = perform(\"b\", 2); m = mutex(); "
     "lock(m) } }\n"
     "print(x, y) }",
     Verdict::pass,
     {"2 6"}},
    {"let m = mutex()\nfn h(v) { lock(m) }\nfn main() { serve(\"yield\", h) { yield() }; lock(m); print(1) }",
     Verdict::pass,
     {"1"}},
    {"fn h(ms) { print(ms); return cancelled }\n"
     "fn main() { handle(\"sleep\", h) { r = catch sleep(-5); scope { cancel(); sleep(7) } }; print(r) }",
     Verdict::pass,
     {"-5", "cancelled"}},
    {"fn h(v) { print(1) }\nfn f() { yield() }\nfn main() { scope { handle(\"yield\", h) { spawn f() } } }",
     Verdict::pass},
    {"fn main() { c = channel(0); print(1); loop { catch recv(c); print(2) } }", Verdict::deadlock, {"1"}},
    {"fn main() { m = mutex(); v = condvar(); with(m) { shield { wait(v, m) } } }", Verdict::deadlock},
    {"fn f() { suspend() }\nfn main() { scope { t = spawn f(); join(t) } }", Verdict::deadlock},
    {"fn main() { a = atomic(4); b = exchange(a, -5); c = load(a); d = catch exchange(a, ok); print(b, c, d) }",
     Verdict::pass,
     {"4 -5 panicked"}},
    {"fn main() { s = semaphore(1); release(s, 2); acquire(s, 3); acquire(s, 0); r = catch release(s, -1); print(r)\n"
     "acquire(s, 1) }",
     Verdict::deadlock,
     {"panicked"}},
    {"fn main() { n = 9223372036854775807; s = semaphore(n); release(s, n); release(s, n)\n"
     "acquire(s, n); acquire(s, n); acquire(s); print(1); acquire(s) }",
     Verdict::deadlock,
     {"1"}},
    {"fn main() { t = self(); wake(t); resume(t); suspend(); print(1); suspend() }", Verdict::deadlock, {"1"}},
    {"fn f() { }\nfn main() { scope { t = spawn f() }; r = wake(t); e = catch wake(1); print(r, e) }",
     Verdict::pass,
     {"ok panicked"}},
    {"fn main() { r = timeout(0) { timeout(1) { shield { }; oversleep() }; oversleep() }; print(r) }",
     Verdict::pass,
     {"timed_out"}},
    {"fn main() { timeout(1) { shield { oversleep() } } }", Verdict::deadlock},
    {"fn h(n) { if n { h(n - 1) }; overflow() }\n"
     "fn main() { serve(\"e\", h) { r = catch perform(\"e\", 50) }; print(r); overflow() }",
     Verdict::panic,
     {"panicked"}},
    {"fn main() { a = parallel_hash(0); b = parallel_hash(4); c = catch parallel_hash(10001); print(a, b, c) }",
     Verdict::pass,
     {"0 1026 panicked"}},
    {"fn exchange(a, b) { return a + b }\nfn wake() { return 1 }\nfn oversleep(x) { return x }\n"
     "fn overflow() { return 4 }\nfn parallel_hash(x) { return x }\n"
     "fn main() { wake = wake(); a = exchange(wake, 1); b = oversleep(3); c = overflow(); d = parallel_hash(5)\n"
     "scope { spawn overflow() }; print(wake, a, b, c, d) }",
     Verdict::pass,
     {"1 2 3 4 5"}},
    {"let exchange = atomic(1)\nfn main() { overflow = exchange(exchange, 2); print(overflow) }", Verdict::pass, {"1"}},
};

class OnEachRuntime : public testing::TestWithParam<Runtime> {};
INSTANTIATE_TEST_SUITE_P(Runner, OnEachRuntime, testing::Values(Runtime::p1, Runtime::p2));

TEST_P(OnEachRuntime, GivesEachConstructItsMeaningInEveryMode) {
  for (const Meaning& meaning : meanings) {
    SCOPED_TRACE(meaning.text);
    const oracle::Scenario scenario = oracle::parse(meaning.text);
    const Runner runner(scenario);
    const trace::Outcome expected{meaning.verdict, meaning.output};
    EXPECT_EQ(runner.run(Free{GetParam(), 2}).outcome, expected);

    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      const trace::Execution seeded = run_with_seed(runner, {GetParam()}, seed);
      EXPECT_EQ(seeded.outcome, expected);
      if (const auto rejection = oracle::check(scenario, seeded).rejection) ADD_FAILURE() << to_string(*rejection);
    }

    const Observations observed = runner.run(Observed{GetParam(), 2, 1});
    EXPECT_EQ(observed.execution.outcome, expected);
    const oracle::Explanation explanation = oracle::explain(scenario, observed.log, expected);
    EXPECT_EQ(explanation.result, oracle::Explanation::Result::explained) << explanation.message;
  }
}

TEST_P(OnEachRuntime, SaysWhereAPanicCameFromAndWhatThingsAreCalled) {
  const oracle::Scenario scenario = oracle::parse(
      "let jobs = channel(1)\nfn worker() {\n  guard = mutex()\n  unlock(guard)\n}\nfn main() { scope { spawn worker() "
      "} }",
      "jobs.twin");
  const trace::Execution execution = run_with_seed(Runner(scenario), {GetParam()});
  EXPECT_EQ(execution.outcome.verdict, Verdict::panic);
  EXPECT_NE(execution.message.find("unlock"), std::string::npos) << execution.message;
  EXPECT_EQ(execution.place, (trace::Place{"jobs.twin", 4}));
  const trace::Labels labels = {{"main", "main"}, {"main#1", "jobs"}, {"main.1", "worker"}, {"main.1#1", "guard"}};
  EXPECT_EQ(execution.labels, labels);
}

TEST_P(OnEachRuntime, RefusesWhatGoesPastALimit) {
  std::string nested_ifs = "fn f() { ";
  for (int level = 0; level < 90; ++level) nested_ifs += "if 1 { ";
  nested_ifs += "f() " + std::string(91, '}') + "\nfn main() { f() }";

  const std::vector<std::pair<std::string, std::string>> cases = {
      {"fn main() { catch main() }", "--max-depth"},
      {"fn main() { scope { timeout(1000000) { shield { main() } } } }", "--max-depth"},
      {"fn h(v) { handle(\"e\", h) { perform(\"e\", v) } }\nfn main() { h(0) }", "--max-depth"},
      {nested_ifs, "--max-depth"},
      {"fn f() { suspend() }\nfn main() { scope { loop { catch spawn f() } } }", "--max-tasks"},
      {"fn main() { scope { spawn main() } }", "--max-tasks"},
      {"fn h(v) { loop { } }\nfn main() { serve(\"e\", h) { catch perform(\"e\", 0) } }", "--max-idle-steps"},
      {"fn main() { loop { for i in 0..1000 { }; catch yield() } }", "--max-work"},
      {"fn main() { loop { print(\"0123456789\") } }", "--max-output"},
      {"fn main() { loop { m = mutex() } }", "--max-memory"},
  };
  // The nested branches reach this depth on the largest stack of an ASan build.
  const oracle::Limits limits{
      .depth = 150, .tasks = 50, .idle_steps = 200'000, .work = 500'000, .output = 1'000, .memory = 4 << 20};
  for (const auto& [text, flag] : cases) {
    SCOPED_TRACE(text);
    const oracle::Scenario scenario = oracle::parse(text);
    const Runner runner(scenario, limits);
    for (const bool seeded : {true, false}) {
      try {
        const auto execution = seeded ? run_with_seed(runner, {GetParam()}) : runner.run(Free{GetParam(), 2});
        ADD_FAILURE() << "it ended in " << execution.outcome.verdict << ": " << execution.message;
      } catch (const oracle::LimitExceeded& refusal) {
        EXPECT_EQ(refusal.flag(), flag);
        EXPECT_NE(std::string(refusal.what()).find("raises the limit"), std::string::npos) << refusal.what();
      }
    }
  }
}

TEST(Runner, AgreesWithTheOracleOnWhereTheDepthLimitLies) {
  const oracle::Scenario scenario = oracle::parse("fn f(n) { if n { shield { f(n - 1) } } }\nfn main() { f(4) }");
  const trace::Execution execution = run_with_seed(Runner(scenario, {.depth = 10}));
  EXPECT_FALSE(oracle::check(scenario, execution, {.depth = 10}).rejection);
  EXPECT_THROW(run_with_seed(Runner(scenario, {.depth = 9})), oracle::LimitExceeded);
  EXPECT_THROW(oracle::check(scenario, execution, {.depth = 9}), oracle::LimitExceeded);
}

TEST_P(OnEachRuntime, CutsARunOffAtItsStepLimit) {
  const oracle::Scenario scenario = oracle::parse("fn main() { print(1); loop { catch yield() } }");
  const Runner runner(scenario, {.steps = 50});
  const trace::Outcome cut_off{Verdict::livelock, {}};
  EXPECT_EQ(run_with_seed(runner, {GetParam()}).events.size(), 50U);
  EXPECT_EQ(runner.run(Free{GetParam()}).outcome, cut_off);
  const Observations observed = runner.run(Observed{.runtime = GetParam(), .step_limit = 20});
  EXPECT_EQ(observed.execution.outcome, cut_off);
  EXPECT_EQ(observed.log.size(), 20U);
}

TEST(Runner, AsksForNoMoreDomainsThanTheScenarioRoamsAmong) {
  const auto workers_for = [](const char* text) {
    unsigned workers = 0;
    const oracle::Scenario scenario = oracle::parse(text);
    const Runner runner(scenario, {}, [&](Runtime runtime, const detail::Settings& settings, auto body) {
      workers = settings.workers;
      return launch::execute(runtime, settings, body);
    });
    EXPECT_EQ(runner.run(Free{}).outcome.verdict, Verdict::pass);
    return workers;
  };
  EXPECT_EQ(workers_for("fn main() { yield() }"), 1U);
  EXPECT_EQ(workers_for("fn main() { roam(1) }"), 2U);
  EXPECT_EQ(workers_for("fn main() { d = 3; roam(d) }"), 4U);
}

}  // namespace
}  // namespace twinrun::runner
