#pragma once

#include <twinrun/gate/gate.hpp>

namespace twinrun::gate {

/// The work of a whole gate, before it is dealt to shards. It is the same list on every machine.
struct Plan {
  std::uint64_t seed = 0;
  std::uint64_t digest = 0;  ///< Of all that decides the results, and so not of paths or the number of jobs.
  std::vector<application::Piece> pieces;
  /// These come after `pieces`. There may be very many, so each is made only when its turn comes.
  std::uint64_t fuzz_cases = 0;
};

/// `out` is left out of the search for scenarios.
Plan plan_of(const GateOptions& options, const std::filesystem::path& out, const application::Context& context);

}  // namespace twinrun::gate
