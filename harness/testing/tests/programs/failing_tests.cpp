#include <csignal>
#include <iostream>
#include <tuple>

#include <twinrun/gtest.hpp>

namespace {

TWINRUN_TEST(Failing, AssertionInAChild) {
  twinrun::Atomic<int> stage;
  auto [sender, receiver] = twinrun::channel<int>(0);
  twinrun::scope([&](twinrun::Scope& scope) {
    scope.spawn([&] {
      ASSERT_NE(stage.load(), 1) << "saw the middle";
      EXPECT_TRUE(sender.send(1));
    });
    stage.store(1);
    stage.store(2);
    EXPECT_TRUE(receiver.recv());
  });
}

TWINRUN_TEST(Failing, Deadlock) {
  auto [sender, receiver] = twinrun::channel<int>(0);
  EXPECT_TRUE(receiver.recv());
}

TWINRUN_TEST(Passing, WithOptions, .runs = 20, .racing_timers = true) {
  SCOPED_TRACE("in the body");
  twinrun::yield();
  EXPECT_LT(twinrun::choose(3), 3U);
}

TWINRUN_TEST(Passing, Skipped) { GTEST_SKIP() << "not today"; }

TWINRUN_TEST(Crashing, UnderOneChoice) {
  if (twinrun::choose(7) == 5) std::raise(SIGSEGV);
}

TEST(Plain, TwoBodies) {
  const auto fails_at = [](std::size_t bad) {
    return [bad] { twinrun::choose(9) == bad ? throw std::runtime_error("bad") : void(); };
  };
  const twinrun::Finding first = twinrun::explore({.runs = 30}, fails_at(9));
  const twinrun::Finding second = twinrun::explore({}, fails_at(4));
  std::cout << "first " << first.verdict << " after " << first.runs << "\n" << second.report;
}

}  // namespace
