// The simulated machine and its strategies, on programs whose behaviours are known.
#include "machine/machine.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <csignal>
#include <mutex>
#include <optional>
#include <set>

#include "cases/case.hpp"
#include "machine/bounded_search.hpp"
#include "machine/sampler.hpp"

namespace twinrun::internals {
namespace {

namespace sync = detail::sync;
using Seen = std::vector<int>;
using Litmus = std::function<Seen()>;

constexpr std::uint64_t test_step_limit = 100'000;

std::optional<Violation> simulate(ThreadStrategy& strategy, const std::function<void()>& program) {
  return Machine(strategy, 0, test_step_limit).run(program);
}

Violation violation_of(const std::function<void()>& program) {
  Undisturbed strategy;
  return simulate(strategy, program).value();
}

std::set<Seen> searched(const Litmus& litmus, BoundedSearch search, std::uint64_t* runs = nullptr) {
  std::set<Seen> outcomes;
  do {
    EXPECT_FALSE(simulate(search, [&] { outcomes.insert(litmus()); }));
    if (runs) ++*runs;
  } while (search.advance());
  EXPECT_FALSE(search.diverged());
  return outcomes;
}

std::set<Seen> sampled(const Litmus& litmus) {
  std::set<Seen> outcomes;
  for (std::uint64_t seed = 0; seed < 2'000; ++seed) {
    ThreadSampler sampler(seed);
    EXPECT_FALSE(simulate(sampler, [&] { outcomes.insert(litmus()); }));
  }
  return outcomes;
}

/// Runs `body(0)` to `body(count - 1)`, each on a thread.
void on_threads(int count, const std::function<void(int)>& body) {
  Outside threads;
  for (int index = 1; index < count; ++index) threads.start([&body, index] { body(index); });
  body(0);
}

Seen store_then_load(std::memory_order order) {
  std::array<sync::Atomic<int>, 2> flags;
  Seen seen(2);
  on_threads(2, [&](int own) {
    flags[own].store(1, order);
    EXPECT_EQ(flags[own].load(), 1);
    seen[own] = flags[1 - own].load();
  });
  return seen;
}

TEST(Machine, ALoadOvertakesOnlyAWeakStore) {
  std::set<Seen> outcomes{{0, 1}, {1, 0}, {1, 1}};
  EXPECT_EQ(sampled([] { return store_then_load(std::memory_order_seq_cst); }), outcomes);
  outcomes.insert({0, 0});
  EXPECT_EQ(sampled([] { return store_then_load(std::memory_order_release); }), outcomes);
}

TEST(Machine, WeakStoresArriveInOrder) {
  const auto pass_message = [] {
    sync::Atomic<int> data;
    sync::Atomic<int> flag;
    Seen seen;
    on_threads(2, [&](int own) {
      if (own == 0) {
        seen = {flag.load(), data.load()};
        return;
      }
      data.store(1, std::memory_order_relaxed);
      flag.store(1, std::memory_order_release);
    });
    return seen;
  };
  EXPECT_EQ(sampled(pass_message), (std::set<Seen>{{0, 0}, {0, 1}, {1, 1}}));
}

TEST(Machine, NamesWhatWentWrong) {
  const auto lock_twice = [] {
    sync::Lock lock;
    lock.lock();
    lock.lock();
  };
  const auto spin = [] {
    for (const sync::Atomic<bool> never; !never.load();) continue;
  };
  const auto use_after_end = [] {
    std::optional<sync::Atomic<int>> atomic(std::in_place);
    const sync::Atomic<int>& stale = *atomic;
    atomic.reset();
    stale.load();
  };
  EXPECT_THAT(violation_of(lock_twice).message, testing::HasSubstr("every thread waits"));
  EXPECT_EQ(violation_of(spin).verdict, Verdict::hang);
  EXPECT_EQ(violation_of(use_after_end).rule, "nothing is used after it is destroyed");
  EXPECT_EQ(violation_of(std::terminate).verdict, Verdict::crash);
  for (int time = 0; time < 2; ++time) EXPECT_EQ(violation_of([] { std::raise(SIGSEGV); }).verdict, Verdict::crash);
}

TEST(BoundedSearch, ALostUpdateTakesOnePreemption) {
  const auto increment_twice = [] {
    sync::Atomic<int> count;
    on_threads(2, [&](int) { count.store(count.load() + 1); });
    return Seen{count.load()};
  };
  EXPECT_EQ(searched(increment_twice, BoundedSearch(0)), (std::set<Seen>{{2}}));
  EXPECT_EQ(searched(increment_twice, BoundedSearch(1)), (std::set<Seen>{{1}, {2}}));
}

/// Threads whose next steps depend on what they have read.
Seen random_program(std::uint64_t seed) {
  std::array<sync::Atomic<int>, 5> cells;
  sync::Lock lock;
  int guarded = 0;
  Seen seen(2 + seed % 2);
  on_threads(static_cast<int>(seen.size()), [&](int own) {
    detail::Random random(detail::combine(seed, own));
    for (int step = 0; step < 5; ++step) {
      sync::Atomic<int>& cell = cells[(random.below(cells.size()) + seen[own]) % cells.size()];
      const std::uint64_t kind = random.below(6);
      if (kind == 0) {
        const std::lock_guard held(lock);
        seen[own] = 7 * seen[own] + ++guarded + cell.load();
      } else {
        seen[own] = 7 * seen[own] + (kind < 3 ? cell.exchange(own + 1) : cell.load());
      }
    }
  });
  return seen;
}

TEST(BoundedSearch, TheReductionLosesNoOutcome) {
  std::uint64_t reduced_runs = 0;
  std::uint64_t full_runs = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Litmus litmus = [seed] { return random_program(seed); };
    EXPECT_EQ(searched(litmus, BoundedSearch(2), &reduced_runs),
              searched(litmus, BoundedSearch(2, BoundedSearch::Reduction::off), &full_runs))
        << "seed " << seed;
  }
  EXPECT_LT(reduced_runs, full_runs);
}

}  // namespace
}  // namespace twinrun::internals
