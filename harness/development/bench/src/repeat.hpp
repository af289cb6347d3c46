#pragma once

#include <chrono>

#include "protocol.hpp"

namespace bench {

/// Repeats `once` for a fifth of a second, so that a small size is timed as well as a large one. The checksum is that
/// of one repetition.
template <class F>
WorkDone repeat(F once) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  WorkDone total = once();
  while (std::chrono::steady_clock::now() < end) {
    const WorkDone again = once();
    if (again.checksum != total.checksum) throw std::runtime_error("two repetitions gave different checksums");
    total.operations += again.operations;
  }
  return total;
}

}  // namespace bench
