#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace twinrun::search {

using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;  ///< Of a saved and a present position.

/// What it costs to leave things unpaired at one present position.
struct GapCosts {
  std::int64_t inserted = 0;  ///< For the present thing itself.
  std::int64_t removed = 0;   ///< For each saved thing just before it.
};

/// The heaviest way to pair two lists without changing the order of either. A weight of 0 forbids a pair. What is left
/// of one list when the other has ended costs nothing.
template <class Weight>
Pairs align(std::size_t saved, std::span<const GapCosts> present, Weight weight_of) {
  const std::size_t width = present.size() + 1;
  std::vector<std::int64_t> best((saved + 1) * width);
  for (std::size_t was = saved; was-- > 0;) {
    for (std::size_t is = present.size(); is-- > 0;) {
      const std::size_t at = was * width + is;
      best[at] = std::max(best[at + 1] - present[is].inserted, best[at + width] - present[is].removed);
      if (const std::int64_t weight = weight_of(was, is)) best[at] = std::max(best[at], best[at + width + 1] + weight);
    }
  }
  Pairs pairs;
  for (std::size_t was = 0, is = 0; was < saved && is < present.size();) {
    const std::size_t at = was * width + is;
    if (best[at] == best[at + width] - present[is].removed) {
      ++was;
    } else if (best[at] == best[at + 1] - present[is].inserted) {
      ++is;
    } else {
      pairs.emplace_back(was++, is++);
    }
  }
  return pairs;
}

}  // namespace twinrun::search
