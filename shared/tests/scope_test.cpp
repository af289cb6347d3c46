#include <memory>
#include <stdexcept>
#include <thread>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Scopes);

struct OwnError {
  int code;
};

TEST_P(Scopes, EndAfterTheirChildrenAndGiveTheBodysValue) {
  run([] {
    Atomic<int> ended;
    const int value = scope([&](Scope& tasks) {
      for (int i = 0; i < 50; ++i) {
        tasks.spawn([&] {
          yield();
          ended.fetch_add(1);
        });
      }
      return 42;
    });
    EXPECT_EQ(value, 42);
    EXPECT_EQ(ended.load(), 50);
  });
}

TEST_P(Scopes, PassArgumentsAndResults) {
  run_scope([](Scope& tasks) {
    auto sum = tasks.spawn([](int a, int b, int c, int d) { return a + b + c + d; }, 1, 2, 3, 4);
    auto owned = tasks.spawn({.name = "owner"}, [](std::unique_ptr<int> p) { return p; }, std::make_unique<int>(5));
    EXPECT_EQ(sum.join(), 10);
    EXPECT_EQ(sum.join(), 10);
    EXPECT_EQ(*owned.join(), 5);
    EXPECT_THAT([&] { owned.join(); }, throws("earlier join"));
  });
}

TEST_P(Scopes, AFailureCancelsTheSiblingsAndIsRethrownUnchanged) {
  Error sibling{};
  try {
    run_scope([&](Scope& tasks) {
      tasks.spawn([&] { sibling = error_of(wait_for_cancellation()); });
      tasks.spawn([] { throw OwnError{7}; });
      EXPECT_EQ(error_of(wait_for_cancellation()), Error::cancelled);
    });
    ADD_FAILURE() << "nothing was thrown";
  } catch (const OwnError& error) {
    EXPECT_EQ(error.code, 7);
  }
  EXPECT_EQ(sibling, Error::cancelled);
}

TEST_P(Scopes, LaterFailuresAreKept) {
  const auto fail_twice = [](Scope& tasks) {
    tasks.spawn([] {
      std::ignore = wait_for_cancellation();
      throw std::runtime_error("second");
    });
    tasks.spawn([] { throw std::runtime_error("first"); });
  };
  EXPECT_THAT([&] { run_scope(fail_twice); }, throws<std::runtime_error>("first"));
  ASSERT_EQ(other_failures().size(), 1U);
  EXPECT_EQ(other_failures()[0].message, "second");
}

TEST_P(Scopes, AJoinedFailureIsNotRethrown) {
  run_scope([](Scope& tasks) {
    const auto joined = tasks.spawn([]() -> int { throw std::runtime_error("seen"); }).join_or();
    ASSERT_FALSE(joined);
    EXPECT_EQ(joined.error().message, "seen");
    EXPECT_TRUE(cancelled());
  });
}

TEST_P(Scopes, ATaskSpawnedIntoACancelledScopeRuns) {
  run_scope([](Scope& tasks) {
    tasks.cancel();
    EXPECT_TRUE(tasks.spawn([] { return cancelled(); }).join());
  });
}

TEST_P(Scopes, WorkThatWasCutOffIsNoSuccess) {
  run_scope([](Scope& outer) {
    const Result<int> result = scope([&](Scope& inner) -> Result<int> {
      inner.spawn(wait_for_cancellation);
      outer.cancel();
      return 1;
    });
    EXPECT_EQ(error_of(result), Error::cancelled);
  });
}

TEST_P(Scopes, WhatTheyMakeOutlivesTheChildren) {
  std::weak_ptr<int> watched;
  run_scope([&](Scope& tasks) {
    watched = tasks.make<std::shared_ptr<int>>(std::make_shared<int>(1));
    tasks.spawn([&] {
      EXPECT_TRUE(sleep(1ms));
      EXPECT_FALSE(watched.expired());
    });
  });
  EXPECT_TRUE(watched.expired());
}

TEST_P(Scopes, AHandleOutlivesTheRun) {
  Task<int> task;
  run_scope([&](Scope& tasks) { task = tasks.spawn([] { return 3; }); });
  run([&] {
    task.cancel();
    EXPECT_EQ(task.join(), 3);
  });
}

TEST_P(Scopes, AThreadThatIsNoTaskIsRefused) {
  run([] {
    std::thread([] { EXPECT_THAT([] { yield(); }, throws("no twinrun task")); }).join();
    EXPECT_THAT([] { twinrun::run([] {}); }, throws("inside a task"));
  });
}

TEST_P(Scopes, BlockingInAForeignCallbackPanics) {
  run([] {
    auto [sender, receiver] = channel<int>(1);
    const ForeignCallback inside;
    for (int i = 0; i < 200; ++i) EXPECT_FALSE(receiver.try_recv());
    EXPECT_TRUE(sender.try_send(1));
    EXPECT_THAT([&] { std::ignore = receiver.recv(); }, throws("foreign callback"));
    EXPECT_THAT([] { yield(); }, throws("foreign callback"));
  });
}

}  // namespace
}  // namespace twinrun::test
