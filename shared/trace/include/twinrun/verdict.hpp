#pragma once

#include <iosfwd>
#include <optional>
#include <string_view>

namespace twinrun {

/// How an execution, or a search over many, ended.
enum class Verdict {
  pass,
  panic,
  deadlock,
  livelock,
  mismatch,          ///< P1 and P2 differ.
  illegal,           ///< The oracle, or an invariant of the runtime, objects.
  nondeterministic,  ///< One schedule on one runtime gave two results.
  crash,
  hang,
  inconclusive,
  race,  ///< Two accesses to plain memory, one of them a write, with no happens-before between them.
};

std::string_view to_string(Verdict verdict);
std::optional<Verdict> parse_verdict(std::string_view name);
std::ostream& operator<<(std::ostream& out, Verdict verdict);

}  // namespace twinrun
