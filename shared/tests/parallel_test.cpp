#include <sched.h>

#include <atomic>
#include <cfenv>
#include <deque>
#include <numeric>
#include <ranges>
#include <thread>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Parallel);
SUITE_ON_FREE_RUNTIMES(ParallelPool);

auto numbers_below(int count) { return std::views::iota(0, count); }

/// Of mixed signs and sizes, so that a sum depends on its grouping. Each is exact, so no library's rounding comes in.
std::vector<double> awkward_terms(int count) {
  std::vector<double> terms;
  terms.reserve(count);
  for (std::int64_t index = 0; index < count; ++index) {
    terms.push_back(static_cast<double>((index * 2654435761 % 2'000'003) - 1'000'001) / 7 * (1 << (index % 30)));
  }
  return terms;
}

TEST_P(Parallel, AgreesWithAPlainLoopAtEveryEdgeOfTheCut) {
  run([] {
    for (const int count : {0, 1, 2, 63, 64, 65, 255, 256, 257, 16'383, 16'384, 16'385, 33'001}) {
      std::vector<std::int64_t> doubled(count);
      for (int index = 0; index < count; ++index) doubled[index] = 2 * index;
      const std::int64_t sum = std::accumulate(doubled.begin(), doubled.end(), std::int64_t{0});
      EXPECT_EQ(parallel::map(numbers_below(count), [](std::int64_t item) { return 2 * item; }), doubled);
      EXPECT_EQ(parallel::reduce(doubled, std::int64_t{5}), sum + 5);
      EXPECT_EQ(parallel::reduce(doubled, 5.0), static_cast<double>(sum + 5));
      EXPECT_EQ(parallel::fold(doubled, std::int64_t{0}, std::plus(), std::plus()), sum);
    }
  });
}

TEST_P(Parallel, KeepsTheOrderOfWhatDoesNotCommute) {
  const auto text = [](int item) { return std::to_string(item) + ","; };
  std::string expected;
  for (const int item : numbers_below(1000)) expected += text(item);
  run([&] {
    EXPECT_EQ(parallel::reduce(parallel::map(numbers_below(1000), text), std::string(">")), ">" + expected);
    const auto append = [&](std::string all, int item) { return std::move(all) + text(item); };
    EXPECT_EQ(parallel::fold(numbers_below(1000), std::string(), append, std::plus()), expected);
    EXPECT_EQ(parallel::reduce(numbers_below(20'000), -1.0, [](double, double later) { return later; }), 19'999);
  });
}

// The values follow from the grouping in docs/parallel.md. They are written down, since no release may change them.
TEST_P(Parallel, FloatingPointResultsAreTheSameBytesEverywhere) {
  const std::vector<double> terms = awkward_terms(50'001);
  run([&] {
    EXPECT_EQ(std::accumulate(terms.begin(), terms.end(), 0.0), 0x1.c20e55398da97p+40);
    EXPECT_EQ(parallel::reduce(terms, 0.0), 0x1.c20e55398e180p+40);
    EXPECT_EQ(parallel::fold(terms, 0.0, std::plus(), std::plus()), 0x1.c20e55398da60p+40);
  });
}

TEST_P(Parallel, TheCallersRoundingModeApplies) {
  const auto third = [](int) {
    const volatile double one = 1;
    return one / 3;
  };
  run([&] {
    for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST}) {
      std::fesetround(mode);
      EXPECT_THAT(parallel::map(numbers_below(100), third), ::testing::Each(third(0)));
    }
  });
}

TEST_P(Parallel, TakesAnyIndexableRangeAndGivesAnyMovableType) {
  struct Row {
    int key;
  };
  run([] {
    const Row rows[] = {{3}, {4}};
    EXPECT_THAT(parallel::map(rows, &Row::key), ::testing::ElementsAre(3, 4));
    const auto boxes = parallel::map(std::deque{1, 2}, [](int item) { return std::make_unique<int>(item); });
    EXPECT_THAT(boxes, ::testing::ElementsAre(::testing::Pointee(1), ::testing::Pointee(2)));
    const std::vector<bool> odd = parallel::map(numbers_below(1000), [](int item) { return item % 2 == 1; });
    EXPECT_EQ(parallel::reduce(odd, 0), 500);
  });
}

TEST_P(Parallel, TheEarliestExceptionWinsAndThePoolGoesOn) {
  const auto picky = [](int item) {
    if (item >= 700 && item % 100 == 0) throw std::out_of_range("refused " + std::to_string(item) + ".");
    return item;
  };
  const auto picky_sum = [&](int sum, int item) { return sum + picky(item); };
  const auto refusal = throws<std::out_of_range>("refused 700.");
  run([&] {
    EXPECT_THAT([&] { return parallel::map(numbers_below(5000), picky); }, refusal);
    EXPECT_THAT([&] { return parallel::fold(numbers_below(5000), 0, picky_sum, std::plus()); }, refusal);
    const auto nested = [&](int outer) { return parallel::map(numbers_below(outer * 100), picky).size(); };
    EXPECT_THAT([&] { return parallel::map(numbers_below(20), nested); }, refusal);
    EXPECT_EQ(parallel::reduce(numbers_below(5), 0), 10);
  });
}

int leaves_below(int depth) {
  if (depth == 0) return 1;
  return parallel::reduce(parallel::map(numbers_below(4), [depth](int) { return leaves_below(depth - 1); }), 0);
}

TEST_P(Parallel, CallsNestAndComeFromManyTasksAtOnce) {
  run_scope([](Scope& scope) {
    for (int task = 0; task < 8; ++task) scope.spawn([] { EXPECT_EQ(leaves_below(4), 256); });
  });
}

TEST_P(Parallel, IsNoCancellationPoint) {
  run_scope([](Scope& scope) {
    scope.cancel();
    EXPECT_EQ(parallel::reduce(numbers_below(1000), 0), 499'500);
  });
}

TEST_P(Parallel, ItsFunctionsMayNotActAsTasks) {
  run([] {
    Atomic<int> count;
    const auto impure = [&](int) { return count.fetch_add(1); };
    EXPECT_THAT([&] { return parallel::map(numbers_below(10), impure); }, throws("task"));
    EXPECT_EQ(count.load(), 0);
  });
}

TEST(ParallelOutsideARun, Panics) {
  for (const int count : {0, 10})
    EXPECT_THAT([&] { return parallel::reduce(numbers_below(count), 0); }, throws("task"));
}

// With one worker this ends only if the caller gave the worker up.
TEST_P(ParallelPool, OtherTasksRunWhileTheCallerWaits) {
  std::atomic<bool> begun = false;
  std::atomic<bool> answered = false;
  const auto wait_for_answer = [&](int item) {
    begun = true;
    answered.wait(false);
    return item + 1;
  };
  run_scope([&](Scope& scope) {
    scope.spawn([&] {
      while (!begun) yield();
      answered = true;
      answered.notify_all();
    });
    EXPECT_THAT(parallel::map(numbers_below(1), wait_for_answer), ::testing::ElementsAre(1));
  });
}

// Each piece waits for all the others, so each must have been stolen by a thread of its own.
TEST_P(ParallelPool, HasAThreadForEachWorker) {
  const int workers = static_cast<int>(*GetParam().workers);
  std::atomic<int> arrived = 0;
  const auto meet = [&](int) {
    for (++arrived; arrived < workers;) std::this_thread::yield();
    return 1;
  };
  run([&] { EXPECT_EQ(parallel::reduce(parallel::map(numbers_below(workers), meet), 0), workers); });
}

TEST_P(ParallelPool, ADeadlockIsDeclaredOnlyAfterTheWorkIsDone) {
  bool finished = false;
  const auto slow = [](int item) {
    std::this_thread::sleep_for(5ms);
    return item;
  };
  const auto body = [&] {
    finished = parallel::map(numbers_below(2), slow).size() == 2 && !cancelled();
    Semaphore never(0);
    return never.acquire();
  };
  EXPECT_THROW(std::ignore = run(body), Deadlock);
  EXPECT_TRUE(finished);
}

// A thread inherits its maker's CPUs, and on P1 a domain is a set of them.
TEST_P(ParallelPool, IsNotConfinedToItsFirstCallersDomain) {
  const auto allowed_cpus = [](int) {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof(allowed), &allowed);
    return CPU_COUNT(&allowed);
  };
  const int all = allowed_cpus(0);
  twinrun::run(with_domains(2), [&] {
    roam(1);
    EXPECT_THAT(parallel::map(numbers_below(10), allowed_cpus), ::testing::Each(all));
  });
}

}  // namespace
}  // namespace twinrun::test
