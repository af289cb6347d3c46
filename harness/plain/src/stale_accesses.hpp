// What a traced run says of the accesses that missed a newer store.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <twinrun/trace/execution.hpp>

#include "order/access_log.hpp"
#include "order/memory_model.hpp"

namespace twinrun::plain {

class Interception;
struct AtomicLocation;

class StaleAccesses {
 public:
  /// For each atomic access, just before it takes effect at that position in the history.
  void note(Interception& from, const AtomicLocation& location, const AtomicAccess& access, std::size_t position,
            bool writes);
  void note_fence(const Interception& from, std::memory_order order);
  /// Adds to a failure the latest that mattered, each with the orders that would have prevented it.
  void explain(trace::Execution& execution, Sites& sites) const;

 private:
  struct Stale {
    std::size_t number;  ///< In the log.
    std::size_t note;    ///< Among the execution's.
    std::string thread;
    Location where;
  };

  AccessLog log_;
  std::vector<Stale> stale_;
};

}  // namespace twinrun::plain
