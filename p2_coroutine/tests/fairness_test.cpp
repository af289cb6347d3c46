// P2's share of turns, counted by the tasks themselves on one worker.
#include <algorithm>
#include <atomic>
#include <vector>

#include <twinrun/core/task_record.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

TEST(Fairness, BesideAThousandYieldersABusyTaskGetsHalfOfTheTurnsAndEachOfThemStillRuns) {
  constexpr int yielders = 1'000;
  constexpr int turns_until_demoted = 3;
  constexpr int busy_turns = 20 * yielders;
  std::vector<std::atomic<int>> turns_of(yielders);
  std::atomic<int> light_turns = 0;
  std::atomic<bool> finished = false;
  const auto take_whole_turn = [] {
    for (int unit = 0; unit < detail::full_budget; ++unit) std::ignore = cancelled();
  };

  run({.runtime = Runtime::p2, .workers = 1}, [&] {
    scope([&](Scope& tasks) {
      for (std::atomic<int>& turns : turns_of) {
        tasks.spawn([&] {
          for (; !finished; ++turns, ++light_turns) yield();
        });
      }
      while (!std::ranges::all_of(turns_of, [](int turns) { return turns >= turns_until_demoted; })) take_whole_turn();
      std::ranges::fill(turns_of, 0);
      light_turns = 0;

      for (int turn = 0; turn < busy_turns && light_turns <= busy_turns; ++turn) take_whole_turn();
      EXPECT_LE(light_turns, busy_turns);
      EXPECT_EQ(std::ranges::count_if(turns_of, [](const auto& turns) { return turns.load() == 0; }), 0);
      finished = true;
    });
  });
}

}  // namespace
}  // namespace twinrun::test
