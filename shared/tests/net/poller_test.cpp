#include <gtest/gtest.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <optional>
#include <set>
#include <vector>

#include <twinrun/core/watch.hpp>
#include <twinrun/platform/poller.hpp>

namespace twinrun::test {
namespace {

using Sets = std::vector<std::size_t>;

/// Adds a descriptor that is ready, and gives the sets that then report it.
Sets sets_of_new_descriptor(detail::Poller& poller, std::optional<std::uint64_t> flow, bool removes_it = false) {
  const int descriptor = eventfd(1, EFD_CLOEXEC);
  const detail::Watch::Lease watch = detail::Watch::lease();
  EXPECT_FALSE(poller.has(*watch));
  EXPECT_FALSE(poller.add(descriptor, *watch, flow));
  EXPECT_TRUE(poller.has(*watch));
  if (removes_it) poller.remove(descriptor);
  const auto& edges = watch->lane(detail::Direction::in).edges;
  Sets sets;
  for (std::size_t set = 0; set < poller.set_count(); ++set) {
    const std::uint64_t before = edges.load();
    poller.dispatch(set);
    if (edges.load() != before) sets.push_back(set);
  }
  close(descriptor);
  return sets;
}

TEST(Poller, DescriptorsOfNoFlowComeIntoEachSetInTurn) {
  detail::Poller poller(3);
  for (const std::size_t set : {0, 1, 2, 0}) EXPECT_EQ(sets_of_new_descriptor(poller, std::nullopt), Sets{set});
}

// Linux gives its clients even ports.
TEST(Poller, AFlowKeepsToOneSetAndEvenFlowsUseThemAll) {
  detail::Poller poller(4);
  std::set<Sets> used;
  for (std::uint64_t port = 40'000; port < 40'100; port += 2) {
    const Sets sets = sets_of_new_descriptor(poller, port);
    EXPECT_EQ(sets_of_new_descriptor(poller, port), sets);
    used.insert(sets);
  }
  EXPECT_EQ(used, (std::set<Sets>{{0}, {1}, {2}, {3}}));
}

TEST(Poller, RemovesADescriptorFromAnySet) {
  detail::Poller poller(3);
  for (int turn = 0; turn < 3; ++turn) EXPECT_EQ(sets_of_new_descriptor(poller, std::nullopt, true), Sets{});
}

}  // namespace
}  // namespace twinrun::test
