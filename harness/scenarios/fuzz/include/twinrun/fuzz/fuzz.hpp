// Generated scenarios as pieces of work.
#pragma once

#include <cstdint>

#include <twinrun/application/campaign.hpp>

namespace twinrun::fuzz {

struct FuzzOptions {
  std::uint64_t internals_runs = 20;  ///< For each case. With 0, the helper is not needed.
};

/// Each piece generates a scenario, puts it through the four checks and internals mode, and shrinks and saves it if it
/// fails. A planted fault exists only in the helper, so with one the four checks are left out.
application::Fuzzer fuzzer(const FuzzOptions& options = {});

}  // namespace twinrun::fuzz
