// Programs with more tasks than a strategy weighs at each step.
#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include <twinrun/explore/explore.hpp>
#include <twinrun/search/hunt.hpp>
#include <twinrun/strategies/explorer.hpp>

#include "scenarios.hpp"

namespace twinrun::exploring {
namespace {

constexpr std::string_view crowd_at_one_mutex = R"(
  let m = mutex()
  fn work() { for i in 0..3 { with(m) { } } }
  fn main() { scope { with(m) { for i in 0..300 { spawn work() } } } })";

/// Picks uniformly, and notes what it is shown.
class ListWatch final : public detail::Strategy {
 public:
  explicit ListWatch(bool thins) : thins_(thins) {}

  void begin(const detail::World& world) override {
    if (thins_) world.allow_thinning(0);
  }
  std::size_t pick(const detail::World& world) override {
    const auto enabled = world.enabled();
    long_lists += enabled.size() > 10 ? 1 : 0;
    world.take_changes(changes_);
    mirror_.resize(enabled.size());
    for (const std::uint32_t at : changes_) {
      if (at < enabled.size()) mirror_[at] = enabled[at].task;
    }
    missed_change |= !std::ranges::equal(mirror_, enabled, {}, {}, &detail::Step::task);
    return random_.below(enabled.size());
  }
  std::size_t choose(const detail::World& /*world*/, const detail::Choice& /*choice*/) override { return 0; }

  std::size_t long_lists = 0;
  bool missed_change = false;

 private:
  bool thins_;
  detail::Random random_{0};
  std::vector<std::uint32_t> changes_;
  std::vector<detail::TaskIndex> mirror_;
};

TEST(Crowds, WaitersAreLeftOutOnlyForAStrategyThatAllowsIt) {
  const auto scenario = oracle::parse(std::string(crowd_at_one_mutex));
  for (const bool thins : {false, true}) {
    ListWatch watch(thins);
    EXPECT_EQ(program_of(scenario).run(watch, false).outcome.verdict, Verdict::pass);
    // Nobody is set aside before the first `unlock`.
    EXPECT_EQ(watch.long_lists == 1, thins) << watch.long_lists;
    EXPECT_FALSE(watch.missed_change);
  }
}

TEST(Crowds, EveryStrategyPassesACorrectProgramAndItsRunsRepeat) {
  const auto scenario = oracle::parse(R"(
    let m = mutex()
    fn work() { for i in 0..2 { with(m) { } } }
    fn main() {
      scope { for i in 0..200 { spawn work() } }
      with(m) { result = timeout(1000) { scope { for i in 0..200 { spawn work() } } } }
    })");
  for (const std::string_view name : strategies::names()) {
    if (name == "exhaustive") continue;
    EXPECT_FALSE(search::hunt(program_of(scenario), {.strategy = std::string(name), .runs = 9, .repeats = true}).found)
        << name;
  }
}

TEST(Crowds, AutoFindsTheOneTaskThatDiffers) {
  const auto scenario = oracle::parse(R"(
    let m = mutex()
    let started = atomic(0)
    let finished = atomic(0)
    fn work() {
      with(m) { store(started, 1) }
      with(m) { store(finished, 1) }
    }
    fn look() { with(m) { a = load(started); b = load(finished); assert(a == b) } }
    fn main() { scope { with(m) { for i in 0..500 { spawn work() }; spawn look() } } })");
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    EXPECT_TRUE(search::hunt(program_of(scenario), {.runs = 30, .seed = seed}).found) << seed;
  }
}

}  // namespace
}  // namespace twinrun::exploring
