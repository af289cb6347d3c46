#include <gmock/gmock.h>

#include <twinrun/reports/json.hpp>
#include <twinrun/reports/shell.hpp>
#include <twinrun/reports/terminal.hpp>

#include "samples.hpp"

namespace twinrun::reports {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(FailureText, ADeadlockIsToldInOrder) {
  EXPECT_EQ(to_text(sample_deadlock()), R"(deadlock: every task that is left waits, and nothing can wake one
  in bank
  at my bank.twin:5
     5 | lock(b)

Steps, shrunk from 12:
  1  main  spawn pay             2 | spawn pay()
  2  main  lock(a)               3 | lock(a)
  4  main  recv(done) blocks     4 | recv(done)
  5  pay   lock(b)               8 | lock(b)
  6  pay   send(done, 5)         9 | send(done, 5)
  7  main  wakes on done -> 5    4 | recv(done)

Who waits for what:
  main waits in lock(b), held by pay    5 | lock(b)
  pay waits in lock(a), held by main   10 | lock(a)

Found after 7 runs, strategy auto, seed 3.
Repeat it with:
  twinrun replay 'out/my bank.replay.json'
)");
}

TEST(FailureText, AMismatchShowsBothSides) {
  const Failure failure{.verdict = Verdict::mismatch,
                        .difference = first_difference("P1", "same\nleft side\n", "P2", "same\n")};
  EXPECT_THAT(to_text(failure), HasSubstr("First difference, at line 2:\n"
                                          "    P1        | P2\n"
                                          "    same      | same\n"
                                          "  > left side | (nothing more)\n"));
  EXPECT_FALSE(first_difference("P1", "a\n", "P2", "a\n"));
  EXPECT_EQ(first_difference("P1", "a", "P2", "a\n")->left, std::vector<std::string>{"(no line end)"});
}

TEST(FailureText, ALongTraceIsFoldedAndStopsAtTheRejectedStep) {
  Failure failure{.verdict = Verdict::illegal, .rejected_event = 8999};
  failure.execution.events.resize(10'000, {.task = "main", .op = trace::Op::yield});
  const std::string text = to_text(failure);
  EXPECT_THAT(text, HasSubstr("  8998  main  yield()\n        ... the line above, 8,998 times in all\n"));
  EXPECT_THAT(text, testing::EndsWith("> 9000  main  yield()\n"));
}

TEST(FailureText, APanicsStepPointsAtItsLine) {
  using enum trace::Op;
  constexpr trace::Status panicked = trace::Status::panicked;
  Failure failure{.source = "scope {\nspawn a()\nassert(0)\n"};
  failure.execution = {.outcome = {Verdict::panic},
                       .events = {{"main", spawn, {}, "main.1", "a", {}, {"", 2}},
                                  {"main.1", end, {}, "", "", panicked, {"", 2}},
                                  {"main", end_scope, {}, "", "", panicked, {"", 1}},
                                  {"main", end, {}, "", "", panicked}},
                       .place = {"", 3}};
  EXPECT_THAT(to_text(failure), testing::ContainsRegex("a +ends: panicked +3 \\| assert.*main  ends: panicked\n"));
}

TEST(FailureText, NotesAndOrderingsKeepTheirPlacesInATraceThatLostItsStart) {
  Failure failure{.dropped_events = 100};
  failure.execution.events = {{"main", trace::Op::yield}, {"main.1", trace::Op::yield}};
  failure.execution.notes = {{99, "main", "dropped"}, {101, "main", "kept\x1b"}};
  failure.execution.orderings = {{5, 101}, {100, 101}, {100, 900}};
  EXPECT_EQ(to_text(failure), R"(panic

Steps that led to it (100 other steps left out):
* 101  main    yield()
       main    note: kept\x1b
* 102  main.1  yield()
* The failure goes away if step 101 (main) is put off until after step 102 (main.1).
)");
}

TEST(FailureText, ALongCycleIsCalledOneAndGivesThePlace) {
  Failure failure{.verdict = Verdict::deadlock};
  failure.execution.waiting = {{"bystander", trace::Op::lock, {"lock0"}, {"task0"}, {"queue.cpp", 1}}};
  for (int task = 0; task < 20; ++task) {
    const std::string next = std::to_string((task + 1) % 20);
    failure.execution.waiting.push_back(
        {"task" + std::to_string(task), trace::Op::lock, {"lock" + next}, {"task" + next}, {"ring.cpp", 2}});
  }
  EXPECT_THAT(to_text(failure),
              testing::AllOf(HasSubstr("at ring.cpp:2"), testing::Not(HasSubstr("bystander")),
                             HasSubstr("a cycle of 20 tasks, which closes where task19 waits in lock(lock0)")));
}

TEST(FailureText, TheLastRoundOfAProtocolGoesBeforeEarlierOnes) {
  Failure failure{.message = "two leaders"};
  trace::Execution& execution = failure.execution;
  for (int term = 1; term <= 12; ++term) {
    for (const std::string node : {"n0", "n1", "n2", "n3", "n4"}) {
      execution.notes.push_back({execution.events.size(), node, "votes in term " + std::to_string(term)});
      for (const trace::Op op : {trace::Op::timer, trace::Op::write, trace::Op::random})
        execution.events.push_back({node, op});
    }
  }
  execution.orderings = {{1, 4}, {17, 20}};
  const std::string text = to_text(failure);
  for (const std::string node : {"n0", "n1", "n2", "n3", "n4"})
    EXPECT_THAT(text, HasSubstr(node + "  note: votes in term 12"));
  EXPECT_THAT(text, testing::Not(testing::ContainsRegex("in term 1\n|step 18")));
}

TEST(ReplayText, ANoteKeepsItsLines) {
  EXPECT_THAT(to_text(ReplayResult{.note = "one\ntwo"}), testing::EndsWith("\none\ntwo\n"));
}

TEST(FailureText, IsTheSameAfterATripThroughJson) {
  Report report = red_report("name");
  trace::Execution& execution = report.scenarios.back().failures[0].execution;
  execution.events.push_back({.task = "main", .op = trace::Op::timer, .time = std::chrono::milliseconds(250)});
  execution.notes = {{2, "main", "hello"}, {3, "main", "lost", true}};
  execution.orderings = {{1, 4}};
  execution.endless = true;
  execution.loop_start = execution.events.size();
  const std::string text = to_text(report);
  EXPECT_THAT(text, testing::AllOf(HasSubstr("250 ms"), HasSubstr("network: lost"), HasSubstr("goes away")));
  EXPECT_EQ(to_text(read_report(write_report(report)).value()), text);
}

TEST(FailureText, ADeadlockOfManyTasksFitsOnAScreenWithItsCycle) {
  Failure failure{.verdict = Verdict::deadlock};
  for (int task = 1; task <= 300; ++task) {
    const std::string name = "main." + std::to_string(task);
    failure.execution.events.push_back({name, trace::Op::lock, {}, name + "#1"});
    failure.execution.waiting.push_back({name, trace::Op::lock, {"gate"}, {task == 200 ? "main.250" : "main.200"}});
  }
  const std::string text = to_text(failure);
  EXPECT_LE(std::ranges::count(text, '\n'), 50);
  EXPECT_THAT(text,
              testing::AllOf(HasSubstr("main.200 waits"), HasSubstr("main.250 waits"), HasSubstr("290 more tasks")));
}

TEST(FailureText, TasksOfOneNameAreNumbered) {
  Failure failure;
  failure.execution.events = {{"main.10", trace::Op::end}, {"main.2", trace::Op::end}};
  failure.execution.labels = {{"main.2", "worker"}, {"main.10", "worker"}};
  EXPECT_THAT(to_text(failure), HasSubstr("1  worker[2]  ends\n  2  worker[1]  ends"));
}

TEST(FailureText, CppSourceIsReadFromItsFile) {
  const Failure failure{.place = {TWINRUN_SOURCE_DIR "/reports/tests/terminal_test.cpp", __LINE__}};
  EXPECT_THAT(to_text(failure), HasSubstr("| const Failure failure{"));
}

TEST(ReportText, OnlyItsOwnColoursReachTheTerminal) {
  const std::string text = to_text(red_report(hostile));
  EXPECT_EQ(text.find_first_of(std::string("\x1b\r\x9b\xff\0", 5)), std::string::npos);
  EXPECT_THAT(text, HasSubstr("\\x1b[31m\\x0d\\n\\u009b\uFFFD \uFFFD\uFFFD é\\x00"));
  EXPECT_THAT(to_text(green_report()), Not(HasSubstr("\x1b")));
  EXPECT_THAT(to_text(green_report(), {.colour = true}), HasSubstr("\x1b[32mGate passed"));
}

TEST(GateDecision, OnlyAWholeGateThatRanSomethingPasses) {
  const auto answer = [](void (*change)(Report&)) {
    Report report = green_report();
    change(report);
    return to_string(decide(report).answer);
  };
  EXPECT_EQ(answer([](Report&) {}), "pass");
  EXPECT_EQ(answer([](Report& report) { report = {}; }), "inconclusive");
  EXPECT_EQ(answer([](Report& report) { report.scenarios[0].checks[0].status = CheckStatus::inconclusive; }),
            "inconclusive");
  EXPECT_EQ(answer([](Report& report) { --report.finished; }), "incomplete");
  EXPECT_EQ(answer([](Report& report) { report.errors = {"no helper"}; }), "incomplete");
  EXPECT_EQ(answer([](Report& report) { report.mutants.mutants[0].killed = false; }), "fail");
  EXPECT_EQ(answer([](Report& report) { report.mutants.baseline_failures.resize(1); }), "fail");
  EXPECT_EQ(answer([](Report& report) { report.fuzz.failures.resize(++report.planned); }), "fail");
}

TEST(Shell, AQuotedWordIsReadBackAsItWas) {
  for (const std::string word : {"plain", "", "a b", "it's", "$HOME `id` \\ \"!*", "~", "a=b", "é", "a\nb'\x1b\3777"}) {
    const std::string line = shell_command({"WORD=" + word, "printenv", "WORD"});
    EXPECT_FALSE(line.contains('\n'));
    setenv("LINE", line.c_str(), 1);
    FILE* shell = popen(R"(bash -c "$LINE")", "r");
    std::string echoed(100, '\0');
    echoed.resize(std::fread(echoed.data(), 1, echoed.size(), shell));
    pclose(shell);
    EXPECT_EQ(echoed, word + "\n");
  }
}

}  // namespace
}  // namespace twinrun::reports
