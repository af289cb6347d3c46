// Which actions the runs so far have taken, and beside which facts. A fault that needs several exact switches is seldom
// hit by chance, but each switch on the way to it puts some action beside some fact for the first time.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>

#include "history.hpp"

namespace twinrun::strategies {

class Coverage {
 public:
  /// Zero if the action has been taken beside each of these facts. Otherwise it is higher for rarer ones. It never
  /// rises.
  std::uint64_t novelty(const Action& action, std::span<const Fact> facts) const;
  /// The steps that bring about the action and those facts that would be new beside it.
  Past way_to_news(const Action& action, std::span<const Fact> facts) const;
  void cover(const Action& action, std::span<const Fact> facts);
  void start_over();

 private:
  std::uint64_t novelty_of(std::uint64_t key, std::uint64_t other, std::uint64_t weight) const;
  void cover(std::uint64_t key, std::uint64_t other);

  // Keys that share a position are taken for one, which costs only a lead.
  std::bitset<1 << 19> pairs_;
  std::array<std::uint32_t, 1 << 13> counts_{};  ///< In how many pairs each key has been, with repeats.
};

}  // namespace twinrun::strategies
