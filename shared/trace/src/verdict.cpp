#include <array>
#include <ostream>

#include <twinrun/verdict.hpp>

#include "names.hpp"

namespace twinrun {
namespace {

constexpr auto verdict_names =
    std::to_array<std::string_view>({"pass", "panic", "deadlock", "livelock", "mismatch", "illegal", "nondeterministic",
                                     "crash", "hang", "inconclusive", "race"});
static_assert(verdict_names.size() == static_cast<std::size_t>(Verdict::race) + 1);

}  // namespace

std::string_view to_string(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

std::optional<Verdict> parse_verdict(std::string_view name) {
  return trace::enumerator_named<Verdict>(verdict_names, name);
}

std::ostream& operator<<(std::ostream& out, Verdict verdict) { return out << to_string(verdict); }

}  // namespace twinrun
