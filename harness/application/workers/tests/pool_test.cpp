#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <latch>
#include <thread>

#include <twinrun/workers/pool.hpp>

#include "../src/watchdog.hpp"

namespace twinrun::workers {
namespace {

using namespace std::chrono_literals;
using enum Ended::How;

std::vector<Ended> run_jobs(std::vector<Assignment> jobs) {
  std::vector<Ended> endings(jobs.size());
  Pool pool(2);
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    pool.add(std::move(jobs[at]), [&endings, at](Ended ended) { endings[at] = std::move(ended); });
  }
  pool.run();
  return endings;
}

Assignment doing(void (*deed)(), Seconds patience = 60s) {
  return {[deed](Heartbeat& heartbeat) {
            heartbeat.begin(42, "p2", 8);
            deed();
            return std::string("done");
          },
          patience};
}

[[noreturn]] void sleep_for_ever() {
  while (true) pause();
}

[[noreturn]] void spin_for_ever() {
  for (std::atomic<unsigned> turns = 0;;) ++turns;
}

TEST(Pool, EachWayOfEndingIsToldApartAndTheRestGoesOn) {
  const auto endings =
      run_jobs({doing([] {
                  std::fputs("last words", stderr);
                  std::abort();
                }),
                doing([] { _exit(0); }), doing([] { throw std::runtime_error("oh"); }), doing([] { raise(SIGKILL); }),
                doing(sleep_for_ever, 0.3s), doing(spin_for_ever, 0.3s), doing([] {})});
  const std::vector<Ended::How> expected = {crashed, crashed, threw, killed, hung, hung, finished};
  for (std::size_t at = 0; at < expected.size(); ++at) EXPECT_EQ(endings[at].how, expected[at]) << at;
  EXPECT_EQ(endings[0].errors, "last words");
  EXPECT_EQ(endings[0].cause, "was ended by signal 6 (Aborted)");
  EXPECT_EQ(endings[0].activity.seed, 42U);
  EXPECT_EQ(endings[0].activity.runtime, "p2");
  EXPECT_EQ(endings[0].activity.workers, 8U);
  EXPECT_EQ(endings[2].cause, "oh");
  EXPECT_EQ(endings[6].output, "done");
}

TEST(Pool, ALargeResultComesBackWhole) {
  const std::string large = std::string(3 << 20, '\0') + "end";
  EXPECT_TRUE(run_jobs({{[&](Heartbeat&) { return std::string(large); }}}).front().output == large);
}

TEST(Pool, ACommandGivesItsOutputAndStatus) {
  setenv("POOL_TEST_GONE", "here", 1);
  const auto endings =
      run_jobs({{ChildProgram{{"/bin/sh", "-c", R"(echo "$A-$POOL_TEST_GONE"; exit 3)"}, {"A=a b", "POOL_TEST_GONE"}}},
                {ChildProgram{{"/no/such/program"}}}});
  EXPECT_EQ(endings[0].output, "a b-\n");
  EXPECT_EQ(endings[0].exit_status, 3);
  EXPECT_EQ(endings[1].how, threw);
  EXPECT_EQ(endings[1].cause, "cannot run /no/such/program: No such file or directory");
}

TEST(Pool, ACommandIsHeardEvenIfOurStandardStreamsAreClosed) {
  const ForkedCall without_streams = [](Heartbeat& heartbeat) {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) close(stream);
    const Ended ended = run_command({{"/bin/sh", "-c", "cat && echo out; echo error >&2"}}, 60s, heartbeat);
    return ended.output + "and " + ended.errors;
  };
  EXPECT_EQ(run_jobs({{without_streams}}).front().output, "out\nand error\n");
}

TEST(Pool, ACommandDoesNotInheritTheSignalsThatWeIgnore) {
  const ForkedCall ignoring = [](Heartbeat& heartbeat) {
    std::string causes;
    for (const int signal : {SIGPIPE, SIGXFSZ}) {
      std::signal(signal, SIG_IGN);
      const std::string script = "ulimit -c 0; kill -" + std::to_string(signal) + " $$";
      causes += run_command({{"/bin/sh", "-c", script}}, 60s, heartbeat).how == killed ? "killed " : "lived ";
    }
    return causes;
  };
  EXPECT_EQ(run_jobs({{ignoring}}).front().output, "killed killed ");
}

TEST(Pool, AnInterruptionEndsTheWorkersAndDropsTheQueue) {
  Pool pool(1);
  for (int job = 0; job < 2; ++job) pool.add(doing(sleep_for_ever), [](const Ended&) { ADD_FAILURE(); });
  pool.run([] { raise(SIGINT); });
  EXPECT_EQ(pool.interruption(), SIGINT);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a worker is left";
}

TEST(Pool, WorkersDieWithTheirParent) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const ForkedCall parent = [](Heartbeat& heartbeat) {
    return run_command({{"/bin/sh", "-c", "kill -KILL $PPID; exec sleep 100000"}}, 60s, heartbeat).output;
  };
  EXPECT_EQ(run_jobs({{parent}}).front().how, killed);
  close(ends[1]);
  char byte = 0;
  EXPECT_EQ(read(ends[0], &byte, 1), 0);  // It blocks while the orphan has the other end open.
  close(ends[0]);
}

TEST(Pool, RefusesToForkBesideOtherThreads) {
  const ForkedCall threaded = [](Heartbeat&) {
    std::latch done(1);
    const std::jthread other([&] { done.wait(); });
    const std::shared_ptr<std::latch> release(&done, [](std::latch* latch) { latch->count_down(); });
    return run_jobs({doing([] {})}).front().output;
  };
  EXPECT_EQ(run_jobs({{threaded}}).front().cause, "a worker can be forked only from a process with one thread");
}

// This process watches itself. When it looks it is running, as one that waits for a CPU would seem to be.
TEST(Watchdog, TimeOffTheCpuIsNotHeldAgainstAProcessThatCouldRun) {
  Watchdog watchdog(getpid());
  std::this_thread::sleep_for(watch_interval);
  EXPECT_EQ(watchdog.silence(1), 0s);
  Seconds silence{};
  for (int look = 0; look < 3; ++look) {
    std::this_thread::sleep_for(watch_interval);
    silence = watchdog.silence(1);
  }
  EXPECT_GT(silence, 0s);
  EXPECT_LT(silence, watch_interval);
}

}  // namespace
}  // namespace twinrun::workers
