#include <memory>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

SUITE_ON_EVERY_RUNTIME(Deadlocks);

TEST_P(Deadlocks, SayWhoWaitsForWhatAndWhoHoldsIt) {
  const auto program = [] {
    Mutex<int> account(0);
    const auto held = account.lock();
    scope([&](Scope& tasks) { tasks.spawn({.name = "teller"}, [&] { std::ignore = account.lock(); }); });
  };
  EXPECT_THAT([&] { run(program); }, ThrowsMessage<Deadlock>(AllOf(HasSubstr("teller"), HasSubstr("held by main"),
                                                                   HasSubstr("deadlock_test.cpp"))));
}

TEST_P(Deadlocks, UnwindEveryTask) {
  const auto alive = std::make_shared<int>();
  const auto program = [&] {
    auto [sender, receiver] = channel<int>(0);
    scope([&](Scope& tasks) {
      tasks.spawn([&, alive] { std::ignore = shield([&] { return receiver.recv(); }); });
      tasks.spawn([alive] { suspend(); });
      tasks.spawn([alive] { this_task().wait(); });
      tasks.spawn([&, alive] {
        while (!receiver.recv()) {
        }
      });
    });
  };
  EXPECT_THROW(run(program), Deadlock);
  EXPECT_EQ(alive.use_count(), 1);
}

TEST_P(Deadlocks, WaitForTheLastTimer) {
  bool slept = false;
  const auto program = [&](Scope& tasks) {
    tasks.spawn([&] { slept = sleep(5ms).has_value(); });
    suspend();
  };
  EXPECT_THROW(run_scope(program), Deadlock);
  EXPECT_TRUE(slept);
}

}  // namespace
}  // namespace twinrun::test
