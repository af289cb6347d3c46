#pragma once

#include <cstddef>

#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>

namespace twinrun::runner {

/// What a scenario asks of a runtime, as far as its text tells.
struct Demands {
  unsigned domains = 1;
  std::size_t stack_size = 0;    ///< Enough to reach the depth limit.
  std::size_t stack_margin = 0;  ///< How much of that one statement may need.
};

Demands demands_of(const oracle::Scenario& scenario, const oracle::Limits& limits);

}  // namespace twinrun::runner
