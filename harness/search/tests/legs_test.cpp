#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include <twinrun/search/legs.hpp>

namespace twinrun::search {
namespace {

/// Requires that each leg begins where the one before it ends.
std::vector<std::uint64_t> lengths_of_legs(std::uint64_t runs) {
  std::vector<std::uint64_t> lengths;
  std::uint64_t made = 0;
  for (Leg leg{.has_next = true}; leg.has_next; made += lengths.emplace_back(leg.runs)) {
    leg = leg_of(runs, 0, true, lengths.size());
    EXPECT_EQ(leg.runs_before, made);
  }
  EXPECT_EQ(made, runs);
  EXPECT_EQ(lengths.size(), count_legs(runs));
  return lengths;
}

TEST(Legs, TheDefaultHuntHasTen) { EXPECT_EQ(lengths_of_legs(10'000), std::vector<std::uint64_t>(10, 1'000)); }

TEST(Legs, MoreRunsOnlyAddAtTheEnd) {
  const std::vector<std::uint64_t> longest = lengths_of_legs(1'000'000);
  EXPECT_EQ(longest.back(), 10'000);
  for (std::uint64_t round = 1'000; round < 600'000; round += 1'000) {
    for (const std::uint64_t runs : {round - 1, round, round + 1}) {
      std::vector<std::uint64_t> lengths = lengths_of_legs(runs);
      ASSERT_THAT(lengths.back(), testing::AllOf(testing::Gt(0), testing::Le(longest[lengths.size() - 1]))) << runs;
      lengths.back() = longest[lengths.size() - 1];
      ASSERT_EQ(lengths, std::vector(longest.begin(), longest.begin() + std::ssize(lengths))) << runs;
    }
  }
}

TEST(Legs, TheLongestHuntEndsAtItsLastRun) {
  const Leg last = leg_of(UINT64_MAX, 0, true, count_legs(UINT64_MAX) - 1);
  EXPECT_EQ(last.runs, UINT64_MAX - last.runs_before);
  EXPECT_THAT(last.runs, testing::AllOf(testing::Gt(0), testing::Le(10'000)));
}

}  // namespace
}  // namespace twinrun::search
