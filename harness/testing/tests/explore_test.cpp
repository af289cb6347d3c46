#include <gmock/gmock.h>

#include <stdexcept>

#include <twinrun/testing.hpp>

namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using twinrun::Finding;
using twinrun::Scope;
using twinrun::Verdict;

void lose_an_update() {
  twinrun::Atomic<int> count;
  twinrun::scope([&](Scope& scope) {
    for (int task = 0; task < 2; ++task) {
      scope.spawn([&] { count.store(count.load() + 1); });
    }
  });
  if (count.load() != 2) throw std::runtime_error("lost an update");
}

void count_safely() {
  twinrun::Atomic<int> count;
  twinrun::scope([&](Scope& scope) {
    for (int task = 0; task < 2; ++task) scope.spawn([&] { count.fetch_add(1); });
  });
  if (count.load() != 2) throw std::runtime_error("lost an update");
}

TEST(Explore, FindsARaceAndReplaysIt) {
  const Finding found = twinrun::explore({}, lose_an_update);
  EXPECT_EQ(found.verdict, Verdict::panic);
  EXPECT_THAT(found.report, HasSubstr("panic: lost an update"));
  EXPECT_THAT(found.report, HasSubstr("count.store(count.load() + 1)"));
  EXPECT_THAT(found.report, HasSubstr("TWINRUN_REPLAY=" + found.replay));
  EXPECT_EQ(twinrun::testing::replay(found.replay, lose_an_update).verdict, Verdict::panic);
}

TEST(Explore, ATokenOfVersion1StillWorks) {
  EXPECT_EQ(twinrun::replay("tr1.panic.2jj7-0-lfls-mh34-1-0.a2bc3b2a3.55ee", lose_an_update).verdict, Verdict::panic);
}

TEST(Explore, RunsAPassingBodyAsOftenAsAsked) {
  std::size_t calls = 0;
  const Finding found = twinrun::explore({.runs = 100}, [&] { ++calls, count_safely(); });
  EXPECT_EQ(found.verdict, Verdict::pass);
  EXPECT_EQ(found.runs, 100U);
  EXPECT_EQ(calls, 100U);
  EXPECT_EQ(twinrun::check({.runs = 10}, count_safely).verdict, Verdict::pass);
  EXPECT_TRUE(twinrun::explore({.strategy = "exhaustive"}, count_safely).exhausted);
}

TEST(Explore, AReplayThatCannotBeUsedSaysWhy) {
  const std::string token = twinrun::explore({}, lose_an_update).replay;
  const Finding misfit = twinrun::replay(token, count_safely);
  EXPECT_EQ(misfit.verdict, Verdict::inconclusive);
  EXPECT_THAT(misfit.report, HasSubstr("no longer fits at step"));
  EXPECT_THAT(twinrun::replay(token.substr(0, 20), lose_an_update).report, HasSubstr("cut off"));
}

TEST(Explore, ADeadlockSaysWhoWaits) {
  const Finding found = twinrun::explore({}, [] {
    auto [sender, receiver] = twinrun::channel<int>(0);
    if (twinrun::choose(5) == 3) std::ignore = receiver.recv();
  });
  EXPECT_EQ(found.verdict, Verdict::deadlock);
  EXPECT_THAT(found.report, HasSubstr("main waits in recv"));
}

TEST(Explore, TimersRaceOnlyOnRequest) {
  const auto body = [] {
    const auto result = twinrun::timeout(1h, [] { return twinrun::sleep(1ms); });
    twinrun::Mutex<int> mutex(0);
    const auto locked = twinrun::timeout(1h, [&] { return mutex.with([](int) {}); });
    if (!result || !locked) throw std::runtime_error("timed out");
  };
  EXPECT_EQ(twinrun::explore({.runs = 100}, body).verdict, Verdict::pass);
  const Finding raced = twinrun::explore({.runs = 100, .racing_timers = true}, body);
  EXPECT_EQ(raced.verdict, Verdict::panic);
  EXPECT_EQ(twinrun::replay(raced.replay, body).verdict, Verdict::panic);
}

TEST(Explore, ASpinLoopIsALivelockOnlyIfItCannotEnd) {
  const auto spin_until = [](int wanted) {
    return [wanted] {
      twinrun::Atomic<int> flag;
      twinrun::scope([&](Scope& scope) {
        scope.spawn([&] { flag.store(1); });
        while (flag.load() != wanted) continue;
      });
    };
  };
  EXPECT_EQ(twinrun::explore({.runs = 50, .step_limit = 2'000}, spin_until(1)).verdict, Verdict::pass);
  const Finding found = twinrun::explore({.step_limit = 2'000}, spin_until(2));
  EXPECT_EQ(found.verdict, Verdict::livelock);
  EXPECT_LT(found.replay.size(), 60U);
  EXPECT_EQ(twinrun::replay(found.replay, spin_until(2)).verdict, Verdict::livelock);
}

TEST(Explore, ABodyThatKeepsStateIsNondeterministic) {
  int calls = 0;
  const std::function<void()> bodies[] = {
      [&] { twinrun::print(++calls); },
      [&] { ++calls % 2 == 0 ? twinrun::yield() : void(); },
      [&] { ++calls == 3 ? throw std::runtime_error("only once") : void(); },
  };
  for (const auto& body : bodies) {
    for (const bool compare : {false, true}) {
      calls = 0;
      const Finding found = compare ? twinrun::check({}, body) : twinrun::explore({}, body);
      EXPECT_EQ(found.verdict, Verdict::nondeterministic) << found.report;
      EXPECT_THAT(found.report, HasSubstr("First difference"));
    }
  }
}

TEST(Explore, AMutableBodyStartsAfreshEachTime) {
  EXPECT_EQ(twinrun::explore({.runs = 10}, [calls = 0]() mutable { twinrun::print(++calls); }).verdict, Verdict::pass);
}

thread_local int calls_on_this_thread = 0;
[[gnu::noinline]] int& thread_count() { return calls_on_this_thread; }

TEST(Check, ABodyThatLeansOnItsThreadIsAMismatch) {
  const auto body = [] {
    twinrun::scope([](Scope& scope) {
      for (int task = 1; task <= 8; ++task) {
        scope.spawn([task] {
          thread_count() = task;
          twinrun::yield();
          twinrun::print(std::exchange(thread_count(), 0) == task);
        });
      }
    });
  };
  const Finding found = twinrun::check({}, body);
  EXPECT_EQ(found.verdict, Verdict::mismatch) << found.report;
  EXPECT_EQ(twinrun::replay(found.replay, body).verdict, Verdict::mismatch);
}

void spawn_for_ever(twinrun::Scope* scope) {
  scope->spawn([scope] { spawn_for_ever(scope); });
}

TEST(Explore, EndlessSpawningNamesTheLimit) {
  const auto body = [] { twinrun::scope([](twinrun::Scope& scope) { spawn_for_ever(&scope); }); };
  const twinrun::Finding found = twinrun::explore({.task_limit = 200}, body);
  EXPECT_EQ(found.verdict, Verdict::inconclusive);
  EXPECT_EQ(found.report, "inconclusive: more than 200 tasks in one run; Search::task_limit raises the limit\n");
  EXPECT_EQ(twinrun::explore({.task_limit = 1}, [] {}).verdict, Verdict::pass);
}

TEST(Explore, RefusesASearchThatMakesNoSense) {
  for (const twinrun::Search& search :
       {twinrun::Search{.runs = 0}, {.strategy = "best"}, {.step_limit = 0}, {.domains = 0}, {.stack_size = 1}}) {
    EXPECT_THROW(std::ignore = twinrun::explore(search, count_safely), std::invalid_argument);
  }
}

}  // namespace
