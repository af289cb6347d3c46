// A report's different kinds of result, seen alike: as stages of named entries that pass or fail.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/report.hpp>

namespace twinrun::reports {

struct Entry {
  std::string name;
  CheckStatus status = CheckStatus::passed;
  std::uint64_t executions = 0;
  double seconds = 0;
  std::string note;
  std::span<const Failure> failures;  ///< Points into the report.
};

struct Stage {
  std::string_view name;
  std::string_view noun;                ///< What one entry is.
  std::string_view failing = "failed";  ///< What a failed entry did.
  std::vector<Entry> entries;
  std::string summary;  ///< Such as "12 passed, 9 of them proved".

  std::uint64_t count(CheckStatus status) const;
  std::uint64_t executions() const;
  CheckStatus status() const;
};

/// The stages that have any result, in the order in which they are shown.
std::vector<Stage> stages_of(const Report& report);

Entry entry_of(const ScenarioResult& result);

}  // namespace twinrun::reports
