// What became of each rule on each runtime that was certified. All of it is printable.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <twinrun/reports/report.hpp>

namespace twinrun::reports {

struct RuleTable {
  struct Cell {
    CheckStatus status = CheckStatus::inconclusive;
    std::string text = "not checked";   ///< Or "held", "not offered", "undecided", or "broken by" and a case.
    std::span<const Failure> failures;  ///< Of that case. It points into the report.
  };
  struct Row {
    std::string rule;
    std::vector<Cell> cells;  ///< For each runtime.
  };

  std::vector<std::string> runtimes;
  std::vector<Row> rows;  ///< The numbered rules, and then the promises of the seam.
};

RuleTable rule_table_of(const Report& report);

/// Those that have passed all that the report planned for them: "p1", "p2", and each that was certified.
std::vector<std::string> agreeing_runtimes(const Report& report);

}  // namespace twinrun::reports
