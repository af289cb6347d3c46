// What only C++ can do to a strategy: statics, several source files, and steps inside foreign code.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>
#include <stdexcept>
#include <string>

#include <twinrun/foreign_callback.hpp>
#include <twinrun/strategies/explorer.hpp>
#include <twinrun/testing.hpp>

namespace twinrun {
namespace {

using namespace std::chrono_literals;

void require(bool holds) {
  if (!holds) throw std::runtime_error("required");
}

void expect_all_strategies_pass(Search search, const std::function<void()>& body) {
  for (const std::string_view name : strategies::names()) {
    search.strategy = name;
    const Finding finding = explore(search, body);
    EXPECT_EQ(finding.verdict, Verdict::pass) << name << ": " << finding.report;
  }
}

/// Another task stops the loop, after `wait`.
std::function<void()> until_stopped(std::function<void(Scope&)> turn, std::function<void()> wait = [] {}) {
  return [=] {
    Atomic<bool> stop;
    scope([&](Scope& tasks) {
      tasks.spawn([&] {
        wait();
        stop.store(true);
      });
      while (!stop.load()) turn(tasks);
    });
  };
}

void spawn_and_join(Scope& tasks) {
  tasks.spawn([] {}).join();
}

TEST(EndlessLoops, OneThatSpawnsLetsItsStopperRun) {
  for (const std::size_t limit : {10'000, 100}) {
    const Search search{.runs = 10, .task_limit = limit};
    expect_all_strategies_pass(search, until_stopped(spawn_and_join));
    expect_all_strategies_pass(search, until_stopped([](Scope& tasks) { tasks.spawn([] { yield(); }); }));
    expect_all_strategies_pass(search, until_stopped([](Scope&) { scope(spawn_and_join); }));
  }
}

TEST(EndlessLoops, OneThatSpawnsLetsASleeperWake) {
  const auto body = until_stopped(spawn_and_join, [] { sleep(1h).value(); });
  expect_all_strategies_pass({.runs = 2}, body);
}

TEST(EndlessLoops, OneThatMakesObjectsOrSitesIsSoonStopped) {
  std::uint32_t turns = 0;
  const auto loop = until_stopped([&](Scope&) { Atomic<int>().store(1, {"made_up.cpp", ++turns}); });
  std::uint32_t most_turns = 0;
  expect_all_strategies_pass({.runs = 30}, [&] {
    turns = 0;
    loop();
    most_turns = std::max(most_turns, turns);
  });
  EXPECT_LT(most_turns, 10'000U);
}

/// Each `Copy` has statics of its own, which its first call makes.
template <int Copy>
void use_statics() {
  static Mutex<int> logger;
  static const auto pipe = channel<int>(1);
  static auto* const busy = new Atomic<int>;
  Atomic<int> made_after_them;
  const auto guard = logger.lock().value();
  busy->store(1);
  pipe.first.send(1).value();
  made_after_them.store(pipe.second.recv().value());
}

void twice_at_once(const std::function<void()>& act) {
  scope([&](Scope& tasks) {
    for (int task = 0; task < 2; ++task) tasks.spawn([&] { act(); });
  });
}

TEST(Statics, AreHarmlessWhenLeftAsTheyWere) {
  EXPECT_EQ(check({.runs = 20}, [] { twice_at_once(use_statics<0>); }).verdict, Verdict::pass);
  EXPECT_EQ(explore({.runs = 2}, [] { twice_at_once(use_statics<1>); }).verdict, Verdict::pass);
  EXPECT_TRUE(explore({.strategy = "exhaustive"}, [] { twice_at_once(use_statics<2>); }).exhausted);
}

TEST(Statics, MayFirstBeReachedInALateRun) {
  const Finding finding = check({.runs = 200, .strategy = "exhaustive"}, [] {
    if (choose(5) == 4) twice_at_once(use_statics<3>);
  });
  EXPECT_EQ(finding.verdict, Verdict::pass) << finding.report;
}

TEST(Statics, ThatKeepStateAreReported) {
  const auto counts = [] {
    static Atomic<int> calls;
    calls.fetch_add(1);
  };
  EXPECT_EQ(check({}, counts).verdict, Verdict::nondeterministic);
  const auto alternates = [] {
    static std::size_t calls = 0;
    std::array<Atomic<int>, 2> pair;
    pair[calls++ % 2].load();
  };
  EXPECT_EQ(explore({}, alternates).verdict, Verdict::nondeterministic);
}

TEST(Statics, HideNoOrderFromExhaustiveSearch) {
  std::set<std::string> orders;
  const Finding finding = explore({.runs = 10'000, .strategy = "exhaustive"}, [&] {
    static Mutex<int> lock;
    std::array<Atomic<int>, 3> own;
    std::string order;
    scope([&](Scope& tasks) {
      for (int task = 0; task < 3; ++task) {
        tasks.spawn([&, task] {
          own[task].store(1);
          const auto guard = lock.lock().value();
          order += std::to_string(task);
        });
      }
    });
    if (!cancelled()) orders.insert(order);
  });
  EXPECT_TRUE(finding.exhausted);
  EXPECT_EQ(orders.size(), 6U);
}

TEST(Auto, ClimbsALadderOfStatesThatOnlyAMutexGuards) {
  const auto body = [] {
    Mutex<int> state;
    Mutex<int> log;
    Atomic<int> finished;
    const auto climb = [&](int first) {
      for (int rung = first; rung < 8; rung += 2) {
        ++*log.lock().value();
        const auto guard = state.lock().value();
        if (*guard != rung) return;
        ++*guard;
      }
      require(finished.fetch_add(1) == 0);
    };
    scope([&](Scope& tasks) {
      tasks.spawn([&] { climb(0); });
      tasks.spawn([&] { climb(1); });
      for (int bystander = 0; bystander < 3; ++bystander) tasks.spawn([&] { state.lock().value().unlock(); });
    });
  };
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    EXPECT_EQ(explore({.runs = 100, .seed = seed}, body).verdict, Verdict::panic) << seed;
  }
}

TEST(Sites, InTwoFilesAreTwo) {
  // Only whether two sites are the same matters to a search, so the counts of runs show whether they are.
  const auto runs_with = [](Location first, Location second) {
    std::string runs;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      runs += " " + std::to_string(explore({.seed = seed, .strategy = "delay"}, [&] {
                                     Atomic<int> level;
                                     scope([&](Scope& tasks) {
                                       tasks.spawn([&] { require(level.load() != 1); });
                                       level.store(1, first);
                                       level.store(2, second);
                                     });
                                   }).runs);
    }
    return runs;
  };
  const std::string copy = "one.cpp";
  EXPECT_EQ(runs_with({"one.cpp", 1}, {"two.cpp", 1}), runs_with({"one.cpp", 1}, {"one.cpp", 2}));
  EXPECT_EQ(runs_with({"one.cpp", 1}, {copy.c_str(), 1}), runs_with({"one.cpp", 1}, {"one.cpp", 1}));
  EXPECT_NE(runs_with({"one.cpp", 1}, {"two.cpp", 1}), runs_with({"one.cpp", 1}, {"one.cpp", 1}));
}

TEST(Choices, BeforeTheFirstStepAreSearchedAndReplayed) {
  const auto body = [] {
    std::size_t early = 0;
    {
      const ForeignCallback inside;
      early = choose(3);
      twinrun::random(10);
    }
    require(choose(3) != 1 || early != 2);
  };
  for (const std::string_view name : strategies::names()) {
    const Finding finding = explore({.strategy = std::string(name)}, body);
    ASSERT_EQ(finding.verdict, Verdict::panic) << name << ": " << finding.report;
    EXPECT_EQ(replay(finding.replay, body).verdict, Verdict::panic) << name;
  }
}

TEST(Choices, NoStrategySteersRandomNumbers) {
  for (const std::string_view name : strategies::names()) {
    std::multiset<std::size_t> drawn;
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      const auto body = [&] { drawn.insert(twinrun::random(1 << 30)); };
      ASSERT_EQ(explore({.runs = 40, .seed = seed, .strategy = std::string(name)}, body).verdict, Verdict::pass);
    }
    // A hunt repeats a run on purpose, so a number may come twice.
    for (const std::size_t number : drawn) EXPECT_LE(drawn.count(number), 2U) << name;
  }
}

TEST(Strategies, EachFindsARaceAmongTheBitOperations) {
  for (const std::string_view name : strategies::names()) {
    const Finding finding = explore({.strategy = std::string(name)}, [] {
      Atomic<int> bits(4);
      scope([&](Scope& tasks) {
        tasks.spawn([&] { require(bits.fetch_sub(1) != 5); });
        bits.fetch_or(1);
        bits.fetch_and(~1);
      });
    });
    EXPECT_EQ(finding.verdict, Verdict::panic) << name;
  }
}

}  // namespace
}  // namespace twinrun
