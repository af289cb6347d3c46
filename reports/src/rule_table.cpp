#include "rule_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>

#include <twinrun/reports/terminal.hpp>

namespace twinrun::reports {
namespace {

RuleTable::Cell cell_for(const ProgramResult& worst) {
  constexpr auto words = std::to_array<std::string_view>({"not offered", "held", "undecided", "broken by "});
  const std::string culprit = worst.status == CheckStatus::failed ? printable(worst.name) : "";
  return {worst.status, std::string(words.at(static_cast<std::size_t>(worst.status))) + culprit, worst.failures};
}

}  // namespace

RuleTable rule_table_of(const Report& report) {
  std::map<std::string, std::size_t> columns;
  for (const CertifiedCase& each : report.runtimes) columns.emplace(each.runtime, 0);
  RuleTable table;
  for (auto& [runtime, column] : columns) {
    column = table.runtimes.size();
    table.runtimes.push_back(printable(runtime));
  }

  std::map<std::pair<unsigned, std::string>, std::vector<const ProgramResult*>> worst_by_rule;
  for (const CertifiedCase& each : report.runtimes) {
    const unsigned place = each.rule_number == 0 ? UINT_MAX : each.rule_number;
    auto& row = worst_by_rule.try_emplace({place, each.rule}, columns.size()).first->second;
    const ProgramResult*& worst = row[columns.at(each.runtime)];
    if (worst == nullptr || each.result.status > worst->status) worst = &each.result;
  }
  for (const auto& [rule, results] : worst_by_rule) {
    RuleTable::Row& row = table.rows.emplace_back();
    row.rule =
        rule.first == UINT_MAX ? printable(rule.second) : fmt::format("{} {}", rule.first, printable(rule.second));
    for (const ProgramResult* worst : results)
      row.cells.push_back(worst != nullptr ? cell_for(*worst) : RuleTable::Cell());
  }
  return table;
}

std::vector<std::string> agreeing_runtimes(const Report& report) {
  if (report.finished < report.planned) return {};
  std::map<std::string, CheckStatus> worst;
  for (const CertifiedCase& each : report.runtimes)
    worst[each.runtime] = std::max(worst[each.runtime], each.result.status);
  std::vector<std::string> names = {"p1"};
  const auto has_passed = [](const ScenarioResult& result) { return result.status() == CheckStatus::passed; };
  if (!report.scenarios.empty() && std::ranges::all_of(report.scenarios, has_passed)) names.emplace_back("p2");
  const std::size_t built_in = names.size();
  for (const auto& [runtime, status] : worst) {
    if (status == CheckStatus::passed) names.push_back(printable(runtime));
  }
  return names.size() > built_in ? names : std::vector<std::string>();
}

}  // namespace twinrun::reports
