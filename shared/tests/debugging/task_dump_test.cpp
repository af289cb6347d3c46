#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <sstream>
#include <string>
#include <thread>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

std::string dump() {
  std::ostringstream text;
  dump_tasks(text);
  return text.str();
}

/// The paragraph about one task.
std::string entry(const std::string& text, const std::string& name) {
  const std::size_t start = text.find("\n\n" + name + ' ');
  return start == std::string::npos ? "" : text.substr(start, text.find("\n\n", start + 2) - start);
}

/// Nothing says when a task has begun to wait, so this dumps until `count` of them have.
template <class F>
std::string dump_once_waiting(std::size_t count, F pause) {
  while (true) {
    std::string text = dump();
    std::size_t waiting = 0;
    for (std::size_t at = 0; (at = text.find(" waits ", at + 1)) != std::string::npos;) ++waiting;
    if (waiting >= count) return text;
    pause();
  }
}

[[gnu::noinline]] void wait_for_account(Mutex<int>& account) { std::ignore = account.lock(); }

[[gnu::noinline]] void spin_until(const std::atomic<bool>& done) {
  while (!done.load()) {
  }
}

SUITE_ON_EVERY_RUNTIME(Dumps);

TEST_P(Dumps, SayWhatEachTaskWaitsForAndWhoHoldsIt) {
  const std::string text = run([] {
    Mutex<int> account(0);
    account.set_name("account");
    RwLock<int> rates(0);
    const auto held = account.lock();
    const auto read = rates.read_lock();
    return scope([&](Scope& tasks) {
      const auto teller = tasks.spawn({.name = "teller"}, [&] { wait_for_account(account); });
      tasks.spawn({.name = "writer"}, [&] { std::ignore = rates.lock(); });
      tasks.spawn({.name = "manager"},
                  [teller] { scope([&](Scope& inner) { inner.spawn({.name = "clerk"}, [&] { teller.join(); }); }); });
      std::string dumped = dump_once_waiting(4, [] { yield(); });
      tasks.cancel();
      return dumped;
    });
  });
  EXPECT_THAT(text, HasSubstr("has 5 tasks"));
  EXPECT_THAT(entry(text, "main"), AllOf(HasSubstr("main is running"), HasSubstr("dump_once_waiting")));
  EXPECT_THAT(entry(text, "teller"),
              AllOf(ContainsRegex("waits in lock for account #., held by main, at .*task_dump_test.cpp"),
                    HasSubstr("in the scope that main opened at"), ContainsRegex("#0 .*wait_for_account.*_test.cpp:")));
  EXPECT_THAT(entry(text, "writer"), HasSubstr("held by main"));
  EXPECT_THAT(entry(text, "manager"), HasSubstr("waits at the end of a scope for clerk main.3.1"));
  EXPECT_THAT(entry(text, "clerk"), AllOf(HasSubstr("waits in join for teller main.1"),
                                          HasSubstr("in the scope that manager main.3 opened")));
  EXPECT_THAT(text, Not(HasSubstr("Compile with -g")));
}

TEST_P(Dumps, ShowATaskThatSpinsInEachRunThoughSignalsAreBlocked) {
  std::atomic<int> spinning = 0;
  std::atomic<bool> done = false;
  const auto run_spinner = [&](const std::string& name) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    run_scope([&](Scope& tasks) {
      tasks.spawn({.name = name}, [&] {
        ++spinning;
        spin_until(done);
      });
    });
  };
  const std::jthread first(run_spinner, "first");
  const std::jthread second(run_spinner, "second");
  while (spinning < 2) std::this_thread::yield();
  std::string text;
  // It may be a moment before they are inside the function.
  while (!entry(text, "first").contains("spin_until") || !entry(text, "second").contains("spin_until")) text = dump();
  done = true;
  EXPECT_THAT(text, HasSubstr("the tasks of 2 runs"));
  EXPECT_THAT(entry(text, "first"), HasSubstr("is running"));
}

TEST_P(Dumps, ShowARunThatSleepsUntilSomethingOutsideWakesIt) {
  std::string text;
  std::jthread outside;
  run([&] {
    outside = std::jthread([&, waker = Waker()] {
      text = dump_once_waiting(1, std::this_thread::yield);
      waker.wake();
    });
    suspend();
  });
  outside.join();
  EXPECT_THAT(entry(text, "main"), AllOf(HasSubstr("waits in suspend"), ContainsRegex("#0 .*task_dump_test.cpp:")));
}

void churn() {
  Mutex<int> count(0);
  RwLock<int> shared(0);
  scope([&](Scope& tasks) {
    auto [sender, receiver] = channel<int>(0);
    for (int task = 0; task < 4; ++task) {
      tasks.spawn({.name = std::string(40, 'w')}, [&, sender] {
        for (int round = 0; round < 10; ++round) {
          sender.send(round).value();
          ++**count.lock();
          const auto held = shared.read_lock();
          try {
            scope([](Scope& inner) { inner.spawn([] { throw 1; }); });
          } catch (int) {
            yield();
          }
        }
      });
    }
    sender = {};
    while (receiver.recv()) std::ignore = shared.lock();
  });
  EXPECT_EQ(**count.lock(), 40);
}

TEST_P(Dumps, DisturbNoTaskOrRunThatStartsOrEnds) {
  std::atomic<int> dumps_with_tasks = 0;
  const std::jthread dumper([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) dumps_with_tasks += dump().contains("www") ? 1 : 0;
  });
  while (dumps_with_tasks < 50) run(churn);
}

TEST(Dump, SaysSoWhenThereIsNoRun) { EXPECT_EQ(dump(), "twinrun: no run is going on\n"); }

/// Ends the process once the dump has come through standard error.
void dump_on_signal_while_the_only_worker_spins() {
  std::array<int, 2> ends{};
  const int terminal = dup(STDERR_FILENO);
  if (pipe(ends.data()) != 0 || dup2(ends[1], STDERR_FILENO) < 0) return;
  dump_tasks_on_signal(SIGUSR1);
  std::atomic<bool> spinning = false;
  const std::jthread reader([&] {
    spin_until(spinning);
    kill(getpid(), SIGUSR1);
    std::array<char, 4096> text{};
    const ssize_t size = read(ends[0], text.data(), text.size());
    _exit(size > 0 && write(terminal, text.data(), size) == size ? 0 : 1);
  });
  run({Runtime::p2, 1}, [&] {
    spinning = true;
    spin_until(std::atomic(false));
  });
}

TEST(DumpDeathTest, ComesOnTheSignalThatTheProgramChose) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(dump_on_signal_while_the_only_worker_spins(), ::testing::ExitedWithCode(0), "main is running\n  #0 ");
  EXPECT_THAT([] { dump_tasks_on_signal(SIGKILL); }, throws("SIGKILL cannot be caught"));
}

}  // namespace
}  // namespace twinrun::test
