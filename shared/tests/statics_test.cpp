#include <atomic>
#include <map>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(Statics);

template <class F>
void in_eight_tasks(const F& body) {
  scope([&](Scope& scope) {
    for (int task = 0; task < 8; ++task) scope.spawn(body);
  });
}

TEST_P(Statics, ALazyIsMadeOnceThoughItsInitialiserBlocks) {
  std::atomic<int> calls = 0;
  const Lazy greeting([&] {
    ++calls;
    EXPECT_TRUE(sleep(1ms));
    return std::string("hello");
  });
  EXPECT_EQ(calls, 0);
  run([&] { in_eight_tasks([&] { EXPECT_EQ(*greeting, "hello"); }); });
  EXPECT_EQ(calls, 1);
}

TEST_P(Statics, AfterAnInitialiserThrowsTheNextTaskTries) {
  std::atomic<int> calls = 0;
  std::atomic<int> failures = 0;
  const Lazy third_time([&] {
    yield();
    if (++calls < 3) throw std::domain_error("not yet");
    return calls.load();
  });
  run([&] {
    in_eight_tasks([&] {
      try {
        EXPECT_EQ(*third_time, 3);
      } catch (const std::domain_error&) {
        ++failures;
      }
    });
  });
  EXPECT_EQ(failures, 2);
}

TEST_P(Statics, AnInitialiserThatComesBackToItsLazyPanics) {
  const Lazy<int> circular([&] { return *circular + 1; });
  EXPECT_THAT([&] { run([&] { return *circular; }); }, throws("initialiser"));
}

// Otherwise one caller's timeout would leave a failure in the value for all the rest.
TEST_P(Statics, ACallersCancellationDoesNotReachTheInitialiser) {
  const Lazy slept([] { return sleep(1ms); });
  run_scope([&](Scope& scope) {
    scope.cancel();
    EXPECT_TRUE(*slept);
  });
}

TEST_P(Statics, ALazyThatGuardsItselfCanBeChanged) {
  const Lazy<Atomic<int>> count([] { return Atomic<int>(2); });
  static_assert(std::is_const_v<Lazy<std::string>::Value>);
  run([&] {
    in_eight_tasks([&] { count->fetch_add(1); });
    EXPECT_EQ(count->load(), 10);
  });
}

TEST_P(Statics, AGlobalExcludes) {
  Global<std::map<std::string, int>> hits("hits", {{"page", 100}});
  const auto visit = [](auto& all) {
    const int seen = all["page"];
    yield();
    all["page"] = seen + 1;
  };
  run([&] {
    in_eight_tasks([&] { EXPECT_TRUE(hits.with_mut(visit)); });
    EXPECT_EQ(hits.with([](const auto& all) { return all.at("page"); }), 108);
    EXPECT_EQ(hits.lock().value()->size(), 1);
  });
}

TEST_P(Statics, FreeRunsShareAValueAndSeededOnesStartAfresh) {
  Global<std::unique_ptr<int>> count("count", [] { return std::make_unique<int>(10); });
  const auto next = [&] { return count.with_mut([](auto& value) { return ++*value; }).value(); };
  EXPECT_EQ(twinrun::run({Runtime::p2, 1}, next), 11);
  EXPECT_EQ(run(next), GetParam().seed ? 11 : 12);
  EXPECT_EQ(run(next), GetParam().seed ? 11 : 13);
  EXPECT_EQ(twinrun::run({Runtime::p1, 1}, next), GetParam().seed ? 12 : 14);
}

TEST_P(Statics, ALazyMadeWhereAnotherWasHasItsOwnValue) {
  run([] {
    for (int turn = 0; turn < 3; ++turn) EXPECT_EQ(*Lazy([turn] { return turn; }), turn);
  });
}

TEST(SeededStatics, AValueEndsWithItsRunAndBeforeThoseThatItUsed) {
  std::string ended;
  const auto noting = [&](char name) {
    return std::shared_ptr<const void>(nullptr, [&, name](auto) { ended += name; });
  };
  const Lazy used([&] { return noting('a'); });
  const Lazy user([&] { return used.get() ? nullptr : noting('b'); });
  twinrun::run({.seed = 1}, [&] { user.get(); });
  EXPECT_EQ(ended, "ba");
}

TEST(Globals, AreListedByNameWhileTheyLive) {
  const auto listed = [] {
    std::string text;
    for (const GlobalInfo& info : globals())
      text += info.name + ":" + std::to_string(info.declared.line - __LINE__) + " ";
    return text;
  };
  const Global<int> later("b");
  {
    const Global<int> earlier("a", 1);
    EXPECT_EQ(listed(), "a:5 b:3 ");
  }
  EXPECT_EQ(listed(), "b:3 ");
}

TEST(Globals, AreForTasksOnly) {
  Global<int> count("count");
  EXPECT_THAT([&] { return count.with([](int value) { return value; }); }, throws("task"));
}

}  // namespace
}  // namespace twinrun::test
