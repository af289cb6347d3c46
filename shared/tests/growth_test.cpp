// What grows with the number of tasks, scopes, locks or failures.
#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <stdexcept>

#include <twinrun/launch/execute.hpp>
#include <twinrun/platform/sanitizers.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

constexpr int many = detail::under_tsan ? 1000 : 5000;
const Config small_stacks{.runtime = Runtime::p2, .workers = 1, .stack_size = 64 << 10};

void nest(int depth, const std::function<void(Scope&, int)>& beside, const std::function<void()>& innermost) {
  if (depth == 0) return innermost();
  scope([&](Scope& tasks) {
    beside(tasks, depth);
    tasks.spawn([&, depth] { nest(depth - 1, beside, innermost); });
  });
}

TEST(Growth, TheNamesInADeadlockUnderNestedTasksStayShortAndDistinct) {
  const auto program = [] { nest(many, [](Scope&, int) {}, [] { suspend(); }); };
  const auto waiting = launch::execute(Runtime::p2, {.stack_size = 64 << 10}, program).execution.waiting;
  std::set<std::string> names;
  for (const trace::Waiting& wait : waiting) names.insert(wait.task);
  EXPECT_EQ(names.size(), many + 1U);
  EXPECT_THAT(names, ::testing::Each(::testing::SizeIs(::testing::Le(128U))));
}

TEST(Growth, AFailureThatClimbsScopesKeepsThoseBesideItInOrder) {
  const auto fail_later = [](Scope& tasks, int depth) {
    tasks.spawn([depth] {
      std::ignore = wait_for_cancellation();
      throw std::runtime_error(std::to_string(depth));
    });
  };
  EXPECT_THAT([&] { run(small_stacks, [&] { nest(many, fail_later, [] { throw std::range_error("first"); }); }); },
              throws<std::range_error>("first"));
  const std::vector<TaskPanic> others = other_failures();
  ASSERT_EQ(others.size(), static_cast<std::size_t>(many));
  for (int depth = 1; depth <= many; ++depth) ASSERT_EQ(others[depth - 1].message, std::to_string(depth));
}

TEST(Growth, AScopeLetsGoOfAFailureThatWasJoined) {
  const auto alive = std::make_shared<int>();
  run(small_stacks, [&] {
    scope([&](Scope& tasks) {
      for (int i = 0; i < 100; ++i) EXPECT_FALSE(tasks.spawn([&] { throw std::shared_ptr(alive); }).join_or());
      EXPECT_LE(alive.use_count(), 2);  // The task remembers its latest.
    });
  });
}

TEST(Growth, ATaskMayHoldManyReadLocksAndFreeThemInAnyOrder) {
  run([] {
    std::deque<RawRwLock> locks(many);
    for (int twice = 0; twice < 2; ++twice) {
      for (RawRwLock& lock : locks) lock.read_lock().value();
    }
    for (int twice = 0; twice < 2; ++twice) {
      for (RawRwLock& lock : locks) lock.read_unlock();
    }
    EXPECT_THAT([&] { locks.front().read_unlock(); }, throws("does not hold"));
    EXPECT_TRUE(locks.back().lock());
  });
}

}  // namespace
}  // namespace twinrun::test
