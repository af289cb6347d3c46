#include "coverage.hpp"

namespace twinrun::strategies {
namespace {

/// Keys are hashes, so any of their bits will do.
template <class Table>
std::size_t position_in(const Table& table, std::uint64_t key, std::uint64_t other = 0) {
  return (key + 3 * other) % table.size();
}

}  // namespace

std::uint64_t Coverage::novelty_of(std::uint64_t key, std::uint64_t other, std::uint64_t weight) const {
  if (pairs_[position_in(pairs_, key, other)]) return 0;
  const auto share = [&](std::uint64_t of) { return (weight << 32) / (counts_[position_in(counts_, of)] + 1ULL); };
  return share(key) + share(other);
}

std::uint64_t Coverage::novelty(const Action& action, std::span<const Fact> facts) const {
  std::uint64_t sum = novelty_of(action.place, action.place, 100) + novelty_of(action.finding, action.place, 30) +
                      novelty_of(action.sequence, action.finding, 10);
  for (const Fact& fact : facts) {
    if (action.meets(fact)) sum += novelty_of(action.finding, fact.key, 10);
  }
  return sum;
}

Past Coverage::way_to_news(const Action& action, std::span<const Fact> facts) const {
  Past way = action.past;
  for (const Fact& fact : facts) {
    if (action.meets(fact) && !pairs_[position_in(pairs_, action.finding, fact.key)]) way |= fact.past;
  }
  return way;
}

void Coverage::cover(std::uint64_t key, std::uint64_t other) {
  pairs_[position_in(pairs_, key, other)] = true;
  ++counts_[position_in(counts_, key)];
  ++counts_[position_in(counts_, other)];
}

void Coverage::cover(const Action& action, std::span<const Fact> facts) {
  cover(action.place, action.place);
  cover(action.finding, action.place);
  cover(action.sequence, action.finding);
  for (const Fact& fact : facts) {
    if (action.meets(fact)) cover(action.finding, fact.key);
  }
}

void Coverage::start_over() {
  pairs_.reset();
  counts_.fill(0);
}

}  // namespace twinrun::strategies
