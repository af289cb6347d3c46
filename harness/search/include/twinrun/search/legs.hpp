// A hunt is a row of legs, each a search of its own, so that several processes can share it. The legs depend on
// the hunt alone, and the earliest one that fails gives the finding.
#pragma once

#include <cstdint>
#include <string_view>

namespace twinrun::search {

struct Leg {
  std::uint64_t runs_before = 0;
  std::uint64_t runs = 0;  ///< 0 if the hunt ends before this leg.
  std::uint64_t seed = 0;
  bool has_next = false;
};

/// How many legs `runs` make, if they can be divided at all.
std::uint64_t count_legs(std::uint64_t runs);

/// False for a search that keeps track of which schedules are left.
bool is_divisible(std::string_view strategy);

/// Leg `index`, from 0, of a hunt. The first has the hunt's own seed, and all its runs unless they are `divisible`.
Leg leg_of(std::uint64_t runs, std::uint64_t seed, bool divisible, std::uint64_t index);

}  // namespace twinrun::search
