#include <unistd.h>

#include <csignal>
#include <memory>
#include <thread>

#include <twinrun/testing.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Signals);

TEST_P(Signals, ThatComeBetweenWaitsAreKept) {
  const SignalListener listener({SIGUSR1, SIGTERM});
  std::raise(SIGTERM);
  run([&] {
    std::raise(SIGUSR1);
    std::raise(SIGUSR1);
    for (const int signal : {SIGTERM, SIGUSR1, SIGUSR1}) EXPECT_EQ(listener.wait(), signal);
    EXPECT_EQ(error_of(timeout(2ms, [&] { return listener.wait(); })), Error::timed_out);
  });
}

TEST_P(Signals, FromOutsideWakeARunThatHasNothingElseToDo) {
  const SignalListener listener({SIGTERM});
  const std::jthread outside([] {
    std::this_thread::sleep_for(20ms);
    kill(getpid(), SIGTERM);
  });
  EXPECT_EQ(run([&] { return listener.wait(); }), SIGTERM);
}

TEST_P(Signals, AreNotTakenByACancelledWait) {
  const SignalListener listener({SIGUSR1});
  run([&] {
    scope([&](Scope& tasks) {
      tasks.cancel();
      std::raise(SIGUSR1);
      EXPECT_EQ(error_of(listener.wait()), Error::cancelled);
    });
    EXPECT_EQ(listener.wait(), SIGUSR1);
  });
}

TEST_P(Signals, GoToEveryListenerButToOneWaitOfEach) {
  const SignalListener shared({SIGUSR1});
  const SignalListener other({SIGUSR1});
  run_scope([&](Scope& tasks) {
    const auto take = [](const SignalListener& listener, int count) {
      while (count-- > 0) EXPECT_EQ(listener.wait(), SIGUSR1);
    };
    tasks.spawn([&, take] { take(shared, 100); });
    tasks.spawn([&, take] { take(shared, 100); });
    tasks.spawn([&, take] { take(other, 200); });
    for (int sent = 0; sent < 200; ++sent) {
      std::raise(SIGUSR1);
      yield();
    }
  });
  EXPECT_EQ(error_of(run([&] { return timeout(1ms, [&] { return shared.wait(); }); })), Error::timed_out);
}

volatile std::sig_atomic_t earlier_handler_ran = 0;

TEST(SignalListener, GivesTheEarlierHandlerBackWhenTheLastOneEnds) {
  const auto before = std::signal(SIGUSR2, [](int) { earlier_handler_ran = 1; });
  auto first = std::make_unique<SignalListener>(std::initializer_list<int>{SIGUSR2});
  {
    const SignalListener second({SIGUSR2});
    first.reset();
    std::raise(SIGUSR2);
  }
  EXPECT_EQ(earlier_handler_ran, 0);
  std::raise(SIGUSR2);
  EXPECT_EQ(earlier_handler_ran, 1);
  std::signal(SIGUSR2, before);
}

TEST(SignalListener, RefusesWhatItCannotWaitFor) {
  EXPECT_THAT([] { SignalListener({}); }, throws("at least one signal"));
  EXPECT_THAT([] { SignalListener({SIGTERM, SIGSTOP}); }, throws("SIGSTOP cannot be caught"));
  EXPECT_THAT([] { SignalListener({SIGSEGV}); }, throws("SIGSEGV reports a fault"));
  EXPECT_THAT([] { SignalListener({999}); }, throws("999 is no signal"));
}

TEST(SignalListener, UnderASearchHearsTasksAndWaitsForNobodyElse) {
  const auto stop_server = [](bool raises) {
    const SignalListener stop({SIGTERM});
    scope([&](Scope& tasks) {
      tasks.spawn([&] { stop.wait().value(); });
      yield();
      if (raises) std::raise(SIGTERM);
    });
  };
  EXPECT_EQ(check({.runs = 50}, [&] { stop_server(true); }).verdict, Verdict::pass);
  const Finding unstopped = explore({}, [&] { stop_server(false); });
  EXPECT_EQ(unstopped.verdict, Verdict::deadlock);
  EXPECT_THAT(unstopped.report, ::testing::HasSubstr("SIGTERM"));
}

}  // namespace
}  // namespace twinrun::test
