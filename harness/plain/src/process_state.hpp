#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <utility>

#include "order/shadow.hpp"
#include "sites.hpp"
#include "suppressions.hpp"

namespace twinrun::plain {

/// What lasts from one controlled run to the next.
struct ProcessState {
  /// Made at first use, and never destroyed. Throws as `Suppressions::from_environment` does.
  static ProcessState& get() {
    static ProcessState& state = *new ProcessState;
    return state;
  }

  Suppressions suppressions = Suppressions::from_environment();
  Sites sites;
  Shadow shadow;
  boost::unordered_flat_map<std::pair<SiteId, SiteId>, bool> is_suppressed;

  /// Where races are not reported: the instructions that were seen to race, and are steps for that reason.
  boost::unordered_flat_set<CodeAddress> racing;
  /// Those that the run under way has seen to race.
  boost::unordered_flat_set<CodeAddress> newly_racing;
};

}  // namespace twinrun::plain
