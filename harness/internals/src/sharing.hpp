// How much the workers share while they serve independent requests, for more cores than the machine has.
#pragma once

#include <cstdint>

namespace twinrun::internals {

struct Sharing {
  std::uint64_t requests = 0;
  std::uint64_t operations = 0;  ///< On atomics, and so on locks.
  /// Those that would miss the cache: a read of what another thread has written since, or a write of what one has used.
  std::uint64_t contended = 0;
  unsigned busy_workers = 0;  ///< Those that served a request.
};

/// Runs the case `independent_requests` with every thread at the same speed, and counts once it has settled.
Sharing count_sharing(unsigned workers);

}  // namespace twinrun::internals
