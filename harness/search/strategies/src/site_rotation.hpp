// How tactics choose the site that a run is about.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "tactic.hpp"

namespace twinrun::strategies {

/// Goes round the loud sites, each round in a new order.
class SiteRotation {
 public:
  struct Turn {
    SiteId site = no_site;  ///< Stays so until a run has shown a loud site.
    bool is_first = true;
  };

  /// Sites for which `leader` gives the same site share their turns.
  template <class Leader>
  Turn next(const TacticInput& input, Leader leader) {
    const auto sites = input.survey.loud_sites();
    if (sites.empty()) return {};
    turns_.resize(std::max<std::size_t>(turns_.size(), sites.back() + 1));
    SiteId least = no_site;
    std::uint64_t lowest = UINT64_MAX;
    for (const SiteId site : sites) {
      const std::uint64_t rank = turns_[leader(site)] << 24 | input.random.next() >> 40;
      if (rank > lowest) continue;
      least = site;
      lowest = rank;
    }
    return {least, turns_[leader(least)]++ == 0};
  }

 private:
  std::vector<std::uint64_t> turns_;
};

/// One of the `most` times that a site runs. The first and the last are where most faults lie.
inline std::uint64_t draw_occurrence(detail::Random& random, std::uint32_t most) {
  const std::uint64_t draw = random.below(4);
  if (draw == 0 || most == 0) return 0;
  return draw == 1 ? most - 1 : random.below(most);
}

}  // namespace twinrun::strategies
