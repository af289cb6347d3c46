// Runs programs that use TWINRUN_TEST, and pastes the commands that they print.
#include <gmock/gmock.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>

#include <twinrun/platform/sanitizers.hpp>

namespace {

using ::testing::AllOf;
using ::testing::Not;

struct Ran {
  bool succeeded;
  std::string output;
};

Ran run_command(const std::string& command) {
  FILE* pipe = popen(("ulimit -c 0; exec 2>&1; " + command).c_str(), "r");
  std::string output;
  for (int letter = 0; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  return {pclose(pipe) == 0, output};
}

Ran run_tests(const std::string& filter, const std::string& variables = "") {
  return run_command(variables + " '" TEST_PROGRAMS "/failing_tests' '--gtest_filter=" + filter + "'");
}

std::string printed_command(const Ran& ran) {
  const std::size_t start = ran.output.find("TWINRUN_REPLAY=");
  return ran.output.substr(start, ran.output.find('\n', start) - start);
}

std::string printed_variable(const Ran& ran) { return printed_command(ran).substr(0, printed_command(ran).find(' ')); }

auto says(const std::string& text) { return ::testing::HasSubstr(text); }

TEST(GoogleTest, TheExampleFindsItsRaceAndRepeatsItOnBothRuntimes) {
  const Ran ran = run_command("'" TEST_PROGRAMS "/bank_test'");
  EXPECT_FALSE(ran.succeeded);
  EXPECT_THAT(ran.output, AllOf(says("-20 vs 0"), says("bank_test.cpp:16"), says("alice"), says("now -= amount")));
  for (const std::string runtime : {"p1", "p2"}) {
    const Ran again = run_command("TWINRUN_RUNTIME=" + runtime + " " + printed_command(ran));
    EXPECT_FALSE(again.succeeded);
    EXPECT_THAT(again.output, AllOf(says("-20 vs 0"), Not(says("Found after"))));
  }
}

TEST(GoogleTest, TheReadmeShowsTheExampleAndItsOutput) {
  const std::string readme = run_command("cat '" TWINRUN_SOURCE_DIR "/README.md'").output;
  EXPECT_THAT(readme, says(run_command("cat '" TWINRUN_SOURCE_DIR "/harness/testing/examples/bank_test.cpp'").output));
  const std::string output = run_command("cd '" TEST_PROGRAMS "' && ./bank_test").output;
  const std::size_t steps = output.find("Steps:");
  EXPECT_THAT(readme, says(output.substr(steps, output.find('\n', output.find("TWINRUN_REPLAY=")) - steps)));
}

TEST(GoogleTest, AnAssertionInAnyTaskIsReportedOnceAndNotAsTheDeadlockThatItCauses) {
  for (const std::string runtime : {"p1", "p2"}) {
    const Ran ran = run_tests("Failing.AssertionInAChild", "TWINRUN_RUNTIME=" + runtime);
    EXPECT_THAT(ran.output, AllOf(says("saw the middle"), says("failing_tests.cpp:19"), Not(says("deadlock"))));
    EXPECT_EQ(ran.output.find(": Failure"), ran.output.rfind(": Failure"));
  }
}

TEST(GoogleTest, AThreadThatIsOutsideTheSearchIsMentioned) {
  const Ran ran = run_tests("Unseen.StandardThread");
  EXPECT_TRUE(ran.succeeded);
  EXPECT_THAT(ran.output, says("starts a std::thread, which ran outside the search"));
  EXPECT_THAT(run_tests("Passing.WithOptions").output, Not(says("std::thread")));
}

TEST(GoogleTest, AnAssertionAfterADeadlockDoesNotHideIt) {
  EXPECT_THAT(run_tests("Failing.Deadlock").output, AllOf(says("deadlock: "), Not(says("Value of"))));
}

/// Runs `command` as a debugger would, and counts its stops at a breakpoint, less those for starting a program.
int debugger_stops(const std::string& command, bool* succeeded = nullptr) {
  const std::string line = "exec env TWINRUN_RUNTIME=p2 ASAN_OPTIONS=detect_leaks=0 " + command + " >/dev/null";
  const pid_t child = fork();
  if (child == 0) {
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
    _exit(127);
  }
  int stops = 0;
  int status = 0;
  while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
    siginfo_t info{};
    ptrace(PTRACE_GETSIGINFO, child, nullptr, &info);
    if (info.si_signo == SIGTRAP && info.si_code == SI_TKILL) ++stops;
    ptrace(PTRACE_CONT, child, nullptr, long{info.si_signo == SIGTRAP ? 0 : info.si_signo});
  }
  if (succeeded != nullptr) *succeeded = status == 0;
  return stops;
}

TEST(GoogleTest, AReplayStopsADebuggerOnceAndASearchNever) {
  for (const std::string test : {"Failing.AssertionInAChild", "Failing.Deadlock"}) {
    const std::string command = printed_command(run_tests(test));
    EXPECT_EQ(debugger_stops(command), 1) << test;
    EXPECT_EQ(debugger_stops(command.substr(command.find(' '))), 0) << test;
    EXPECT_THAT(run_command(command).output, AllOf(says("1 FAILED TEST"), Not(says("crash"))));
  }
}

TEST(GoogleTest, PassesAndSkips) {
  const Ran ran = run_tests("Passing.*");
  EXPECT_TRUE(ran.succeeded) << ran.output;
  EXPECT_THAT(ran.output, says("SKIPPED ] Passing.Skipped"));
  EXPECT_THAT(run_tests("Failing.WhereItDoesNotSkip").output, says("1 FAILED TEST"));
}

TEST(GoogleTest, AReplayGoesOnlyToItsOwnTest) {
  const std::string variable = printed_variable(run_tests("Failing.AssertionInAChild"));
  EXPECT_THAT(run_tests("Passing.*:Failing.AssertionInAChild", variable).output,
              AllOf(says("1 FAILED TEST"), Not(says("nothing was replayed"))));
  EXPECT_THAT(run_tests("Failing.Deadlock", variable).output, says("deadlock: "));
  EXPECT_THAT(run_tests("Passing.WithOptions", variable.substr(0, 30)).output, says("cut off"));
}

TEST(GoogleTest, AReplayGoesOnlyToItsOwnCallOfExplore) {
  const Ran again = run_command(printed_command(run_tests("Plain.TwoBodies")));
  EXPECT_THAT(again.output, AllOf(says("first pass after 30"), says("panic: bad"), Not(says("Found after"))));
}

TEST(GoogleTest, ACrashStillPrintsACommandThatRepeatsIt) {
  const Ran ran = run_tests("Crashing.*");
  EXPECT_FALSE(ran.succeeded);
  EXPECT_THAT(printed_command(ran), says("_v5"));
  EXPECT_EQ(printed_command(run_command(printed_command(ran))), printed_command(ran));
}

TEST(GoogleTest, AReplayThatNothingTakesFails) {
  const std::string variable = printed_variable(run_tests("Failing.AssertionInAChild"));
  for (const std::string filter : {"Passing.*", "NoSuch.Test", "Stuck.NotAtAll"}) {
    const Ran ran = run_tests(filter, variable);
    EXPECT_FALSE(ran.succeeded) << filter;
    EXPECT_THAT(ran.output, says("nothing was replayed"));
  }
  EXPECT_THAT(run_tests("Plain.TwoBodies", printed_variable(run_tests("Failing.Deadlock"))).output,
              says("It is not for the search at line"));
  EXPECT_THAT(run_tests("NoSuch.Test", "TWINRUN_REPLAY=no/such.file").output, says("cannot read no/such.file"));
  EXPECT_TRUE(run_command(variable + " '" TEST_PROGRAMS "/failing_tests' --gtest_list_tests").succeeded);
}

TEST(GoogleTest, EachTaskHasItsOwnTraceAndItsOwnFatalFailures) {
  for (const std::string runtime : {"p1", "p2"}) {
    const std::string variable = "TWINRUN_RUNTIME=" + runtime;
    EXPECT_THAT(run_tests("Failing.InsideTraces", variable).output,
                AllOf(says("number 2"), Not(says("number 1")), Not(says("number 3")), says("1 FAILED TEST")));
    for (const std::string test : {"Failing.GuardedByHasFatalFailure", "BadSetUp.*"}) {
      EXPECT_THAT(run_tests(test, variable).output, AllOf(says("panic: "), says("1 FAILED TEST")));
    }
  }
}

TEST(GoogleTest, AnAssertionUnderExploreIsAFindingAndFailsTheTestOnce) {
  const Ran ran = run_tests("Plain.AssertionInExplore");
  EXPECT_THAT(ran.output, AllOf(says("verdict panic"), says("Repeat it with"), says("1 FAILED TEST")));
  EXPECT_EQ(ran.output.find(": Failure"), ran.output.rfind(": Failure"));
}

TEST(GoogleTest, AStuckTaskIsNamedAndLaterTestsStillRun) {
  if (twinrun::detail::under_tsan) GTEST_SKIP() << "TSan holds signals back from a thread that only computes";
  for (const std::string runtime : {"p1", "p2"}) {
    const std::string variables = "TWINRUN_HANG_AFTER=0.5 TWINRUN_RUNTIME=" + runtime;
    const Ran ran = run_tests("Stuck.Spinning:Stuck.InCheck:Stuck.NotAtAll", variables);
    EXPECT_FALSE(ran.succeeded);
    EXPECT_THAT(ran.output, AllOf(says("hang: spinner has been stuck"), says("hang: main has been stuck"),
                                  says("spin_on"), says("OK ] Stuck.NotAtAll"), says("2 FAILED TESTS")));
  }
  EXPECT_THAT(
      run_tests("Stuck.InBlockingWork:Stuck.AfterADeadlock", "TWINRUN_HANG_AFTER=0.5").output,
      AllOf(says("hang: main has been stuck"), says("hang: the run ended in deadlock"), says("waits in acquire")));
}

TEST(GoogleTest, ATaskThatBlocksOutsideTwinrunIsReportedWithACommandThatRepeatsIt) {
  if (twinrun::detail::under_tsan) GTEST_SKIP() << "TSan holds signals back from a thread that waits for a mutex";
  const Ran ran = run_tests("Stuck.OnAMutex", "TWINRUN_HANG_AFTER=0.5");
  EXPECT_THAT(ran.output, AllOf(says("hang: locker"), says("const std::scoped_lock held(lock);")));
  EXPECT_THAT(run_command("TWINRUN_HANG_AFTER=0.5 TWINRUN_RUNTIME=p1 " + printed_command(ran)).output,
              AllOf(says("hang: locker"), says("1 FAILED TEST"), Not(says("nothing was replayed"))));
}

TEST(GoogleTest, AProcessThatWasStoppedDoesNotHang) {
  const Ran ran = run_command("TWINRUN_HANG_AFTER=0.5 '" TEST_PROGRAMS
                              "/failing_tests' '--gtest_filter=Stopped.*' & "
                              "until grep -q 'T (stopped)' /proc/$!/status; do sleep 0.05; done; "
                              "sleep 1; kill -CONT $!; wait $!");
  EXPECT_TRUE(ran.succeeded) << ran.output;
}

TEST(GoogleTest, NothingHangsUnderADebugger) {
  const std::string command = "TWINRUN_HANG_AFTER=0.02 '" TEST_PROGRAMS "/failing_tests' '--gtest_filter=Slow.*'";
  bool succeeded = false;
  debugger_stops(command, &succeeded);
  EXPECT_TRUE(succeeded);
}

TEST(GoogleTest, ABodyThatExitsHasNotPassed) {
  const Ran ran = run_tests("Exiting.*");
  EXPECT_FALSE(ran.succeeded);
  EXPECT_THAT(ran.output, AllOf(says("exit was called"), says("TWINRUN_REPLAY=")));
}

TEST(GoogleTest, ATokenTooLongForTheEnvironmentGoesIntoAFile) {
  const Ran ran = run_tests("Long.Crash");
  const std::string file = printed_variable(ran).substr(std::string("TWINRUN_REPLAY=").size());
  const Ran again = run_command(printed_command(ran));
  const std::string second = printed_variable(again).substr(std::string("TWINRUN_REPLAY=").size());
  EXPECT_TRUE(run_command("test $(wc -c <" + file + ") -gt 131072 && cmp " + file + " " + second).succeeded);
  std::remove(file.c_str());
  std::remove(second.c_str());
}

}  // namespace
