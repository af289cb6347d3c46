// What every format says about a whole report. All of it is printable.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/report.hpp>

namespace twinrun::reports {

/// "Gate passed"
std::string_view headline_of(Conclusion answer);
CheckStatus status_of(Conclusion answer);
/// The wave, the profile, the shard, and how much ran in what time.
std::vector<std::string> facts_of(const Report& report);

struct ChangeList {
  std::string_view title;
  CheckStatus status = CheckStatus::passed;
  std::vector<std::string> names;
};
/// Those that are not empty.
std::vector<ChangeList> lists_of(const Changes& changes);

/// The commonest first.
std::vector<std::pair<std::string, std::uint64_t>> ranked(const Counts& counts);

/// `pass "line" "line"`
std::string to_string(const trace::Outcome& outcome);

}  // namespace twinrun::reports
