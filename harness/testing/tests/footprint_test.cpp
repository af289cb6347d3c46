// Exhaustive search tries one order of steps that commute. So it must know each way in which tasks can see each other.
#include <gmock/gmock.h>

#include <array>
#include <functional>
#include <memory>
#include <set>
#include <string>

#include <twinrun/testing.hpp>

namespace twinrun {
namespace {

using namespace std::chrono_literals;

using Outcomes = std::set<std::string>;

/// Expects exhaustive search to see all that many random runs see, which must be more than one thing.
void expect_every_outcome(const std::function<std::string()>& program) {
  const auto outcomes_of = [&](const Search& search) {
    Outcomes seen;
    const Finding finding = explore(search, [&] {
      std::string outcome = program();
      if (!cancelled()) seen.insert(std::move(outcome));  // An abandoned run is cancelled.
    });
    EXPECT_EQ(finding.verdict, Verdict::pass) << finding.report;
    EXPECT_EQ(finding.exhausted, search.strategy == "exhaustive");
    return seen;
  };
  const Outcomes sampled = outcomes_of({.runs = 3000, .strategy = "random"});
  EXPECT_GT(sampled.size(), 1U);
  EXPECT_THAT(outcomes_of({.runs = 100'000, .strategy = "exhaustive"}), ::testing::IsSupersetOf(sampled));
}

/// Each of two tasks takes a step that touches nothing shared, and then acts.
void in_two_tasks(const std::function<void(int)>& act) {
  scope([&](Scope& tasks) {
    for (int task = 0; task < 2; ++task) {
      tasks.spawn([&, task] {
        Atomic<int>().store(1);
        act(task);
      });
    }
  });
}

TEST(Footprints, CoverTheClock) {
  expect_every_outcome([] {
    std::array<std::chrono::steady_clock::time_point, 2> seen;
    in_two_tasks([&](int task) { seen.at(task) = now(); });
    return std::to_string((seen[1] - seen[0]).count());
  });
}

TEST(Footprints, CoverATimerThatOtherTasksStepsBringDue) {
  expect_every_outcome([] {
    std::array<Atomic<int>, 2> progress;
    std::string seen;
    scope([&](Scope& tasks) {
      tasks.spawn([&] {
        if (sleep(300ns)) seen = std::to_string(progress[0].load()) + std::to_string(progress[1].load());
      });
      for (Atomic<int>& own : progress) tasks.spawn([&own] { own.store(1); });
    });
    return seen;
  });
}

TEST(Footprints, CoverWhoTakesAMoveOnlyResult) {
  expect_every_outcome([] {
    std::array<bool, 2> took{};
    scope([&](Scope& outer) {
      const auto made = outer.spawn([] { return std::make_unique<int>(); });
      made.wait();
      in_two_tasks([&](int task) {
        try {
          took.at(task) = made.join() != nullptr;
        } catch (const Panic&) {
          took.at(task) = false;
        }
      });
    });
    return std::to_string(+took[0]);
  });
}

TEST(Footprints, CoverWhoDestroysAResult) {
  expect_every_outcome([] {
    static const TaskLocal<int> own_number;
    std::string destroyer;
    const auto record = [&](void*) { destroyer = std::to_string(*own_number); };
    scope([&](Scope& outer) {
      std::array<TaskHandle, 2> handles;
      handles[0] = handles[1] = outer.spawn([&] { return std::shared_ptr<void>(nullptr, record); });
      handles[0].wait();
      in_two_tasks([&](int task) {
        *own_number = task;
        handles.at(task) = {};
      });
    });
    return destroyer;
  });
}

TEST(Footprints, CoverTheOrderOfAScopesObjects) {
  expect_every_outcome([] {
    std::string order;
    scope([&](Scope& outer) {
      in_two_tasks([&](int task) {
        outer.make<std::shared_ptr<void>>(nullptr, [&, task](void*) { order += std::to_string(task); });
      });
    });
    return order;
  });
}

TEST(Footprints, CoverAWakerThatComesAfterItsTasksEnd) {
  expect_every_outcome([] {
    Atomic<int> flag;
    int seen = 0;
    scope([&](Scope& tasks) {
      const auto sleeper = tasks.spawn([&] {
        suspend();
        seen = flag.load();
      });
      const Waker waker(sleeper);
      in_two_tasks([&](int task) {
        if (task == 1) return waker.wake();
        flag.store(1);
        resume(sleeper);
      });
    });
    return std::to_string(seen);
  });
}

TEST(Footprints, CoverTheListOfGlobals) {
  expect_every_outcome([] {
    std::unique_ptr<Global<int>> made;
    std::size_t count = 0;
    in_two_tasks([&](int task) {
      if (task == 0) made = std::make_unique<Global<int>>("made");
      if (task == 1) count = globals().size();
    });
    return std::to_string(count);
  });
}

}  // namespace
}  // namespace twinrun
