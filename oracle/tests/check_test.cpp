#include <twinrun/oracle/check.hpp>
#include <twinrun/oracle/outcomes.hpp>

#include "support.hpp"

namespace twinrun::oracle {
namespace {

const char* const handover =
    "let c = channel(0)\nfn sender() { send(c, 5) }\nfn main() {\nscope { spawn sender()\nrecv(c) } }";
const char* const handover_start = "main spawn main.1 sender ok; main recv main#1 - blocked; main.1 send main#1 5 ok";
const char* const handover_end =
    "; main wake main#1 5 ok; main.1 end - - ok; main end_scope - - ok; main check - 0 ok; main end - - ok";

TEST(Check, AcceptsALegalTraceAndComparesItsOutcome) {
  const Checker checker(parse(handover));
  const trace::Trace events = events_of(std::string(handover_start) + handover_end);
  EXPECT_FALSE(checker.check({{Verdict::pass, {}}, events}).rejection);
  for (const trace::Outcome& wrong : {trace::Outcome{Verdict::panic, {}},
                                      {Verdict::deadlock, {}},
                                      {Verdict::livelock, {}},
                                      {Verdict::pass, {"extra"}}}) {
    EXPECT_EQ(checker.check({wrong, events}).rejection.value().event, events.size());
  }
}

TEST(Check, SaysWhatWasAllowedInstead) {
  const auto rejection =
      check(parse(handover), {{}, events_of("main spawn main.1 sender ok; main recv main#1 5 ok")}).rejection;
  EXPECT_EQ(to_string(rejection.value()),
            "channel-order is broken at event 1, line 5: 'main recv main#1 5 ok' is not possible: main stands before "
            "recv main#1; allowed: 'main recv main#1 - blocked'");
}

TEST(Check, NamesTheBrokenRule) {
  struct Case {
    std::string body;
    std::string events;  ///< The last is the wrong one.
    std::string rule;
  };
  const std::string spawned = "main spawn main.1 f ok; ";
  const std::vector<Case> cases = {
      {"scope { spawn f() }", spawned + "main end_scope - - ok", "scope-waits"},
      {"scope { panic(1) }", "main end_scope - - panicked", "failure-cancels"},
      {"scope { t = spawn f(); join(t) }", spawned + "main join main.1 - ok", "join-reports"},
      {"unlock(m)", "main unlock main#2 - ok", "misuse-panics"},
      {"recv(c)", "main recv main#1 - cancelled", "cancel-stays"},
      {"scope { cancel(); send(c, 1) }", "main cancel - - ok; main send main#1 1 ok", "cancel-points"},
      {"scope { spawn f(); cancel(); try_send(c, 1) }",
       spawned + "main.1 recv main#1 - blocked; main cancel - - ok; main try_send main#1 1 ok; "
                 "main.1 give_up main#1 - cancelled",
       "cancel-loses-nothing"},
      {"scope { cancel(); shield { recv(c) } }", "main cancel - - ok; main recv main#1 - cancelled", "shield-hides"},
      {"timeout(1) { yield() }", "main timer[0] - - ok; main timer[0] - - ok", "timeout-interrupts"},
      {"scope { spawn f(); spawn f(); send(c, 1) }",
       spawned + "main spawn main.2 f ok; main.1 recv main#1 - blocked; main.2 recv main#1 - blocked; "
                 "main send main#1 1 ok; main.2 wake main#1 1 ok",
       "channel-order"},
      {"send(c, 1); close(c); recv(c)", "main send main#1 1 ok; main close main#1 - ok; main recv main#1 - closed",
       "close-drains"},
      {"select { send(c, 1) { }; default { } }", "main select[1] - - ok", "select-one"},
      {"lock(m); try_lock(m)", "main lock main#2 - ok; main try_lock main#2 1 ok", "mutex-owned"},
      {"s = semaphore(0); acquire(s)", "main acquire main#3 - ok", "arrival-order"},
      {"s = semaphore(1); acquire(s, 2)", "main acquire main#3 2 ok", "arrival-order"},
      {"s = semaphore(1); scope { spawn pair(s); acquire(s) }",
       "main spawn main.1 pair ok; main.1 acquire main#3 2 blocked; main acquire main#3 - ok", "arrival-order"},
      {"a = atomic(1); exchange(a, 2)", "main exchange main#3 2 ok", "atomics-sequential"},
      {"overflow()", "main end - - panicked", "stack-limit"},
      {"t = self(); wake(t); suspend()", "main resume main - ok; main suspend - - blocked", "resume-remembered"},
      {"timeout(1) { oversleep() }", "main select - - blocked; main timer[1] - - ok", "timeout-interrupts"},
      {"v = condvar(); lock(m); wait(v, m)", "main lock main#2 - ok; main wait main#3 - blocked; main wake main#3 - ok",
       "wait-relocks"},
      {"a = atomic(1); load(a)", "main load main#3 0 ok", "atomics-sequential"},
      {"roam(1)", "main roam - 2 ok", "roam-arrives"},
      {"t = self(); resume(t); suspend()", "main resume main - ok; main suspend - - blocked", "resume-remembered"},
      {"choose(2)", "main choose[2] - - ok", "program-order"},
      {"yield()", "main.1 yield - - ok", "program-order"},
  };
  for (const auto& [body, text, rule] : cases) {
    const trace::Trace events = events_of(text);
    const Scenario scenario =
        parse("let c = channel(1)\nlet m = mutex()\nfn f() { recv(c) }\nfn pair(s) { acquire(s, 2) }\nfn main() { " +
              body + " }");
    const Rejection rejection = check(scenario, {{}, events}).rejection.value();
    EXPECT_EQ(rejection.event, events.size() - 1) << to_string(rejection);
    EXPECT_EQ(to_string(rejection.rule), rule) << to_string(rejection);
  }
}

TEST(Check, RejectsEveryDoctoredEvent) {
  for (const auto& file : corpus_files("semantics")) {
    const Scenario scenario = load(file);
    const Checker checker(scenario);
    for (const auto& [outcome, events] : outcomes(scenario, {.witnesses = true}).witnesses) {
      if (outcome.verdict == Verdict::livelock) continue;
      for (std::size_t index = 0; index < events.size(); ++index) {
        trace::Execution changed{outcome, events};
        changed.events[index].value += "1";
        EXPECT_EQ(checker.check(changed).rejection.value().event, index) << file;
        changed.events.erase(changed.events.begin() + index);
        // A timeout that fires to no effect is the one step that nothing depends on.
        if (events[index].op == trace::Op::timer) continue;
        EXPECT_TRUE(checker.check(changed).rejection) << file << " without event " << index;
      }
    }
  }
}

TEST(Check, ADeadlockLeavesNothingToDo) {
  const Scenario scenario = parse("fn main() { timeout(1) { suspend() } }");
  const trace::Outcome deadlock{Verdict::deadlock, {}};
  EXPECT_EQ(check(scenario, {deadlock, events_of("main suspend - - blocked")}).rejection.value().rule,
            Rule::deadlock_detected);
  EXPECT_FALSE(check(scenario, {deadlock, events_of("main suspend - - blocked; main timer[0] - - ok")}).rejection);
}

TEST(Check, JudgesATraceThatWasCutOff) {
  const auto future = [](const std::string& body) {
    const trace::Execution cut{{Verdict::livelock, {}}, events_of("main yield - - ok")};
    return check(parse("fn main() { n = 0; " + body + " }"), cut, {.states = 1000}).future;
  };
  EXPECT_EQ(future("loop { yield() }"), Future::cannot_end);
  EXPECT_EQ(future("for i in 0..100 { yield() }"), Future::can_end);
  EXPECT_EQ(future("loop { yield(); n = n + 1 }"), Future::unknown);
}

}  // namespace
}  // namespace twinrun::oracle
