#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <twinrun/gate/baseline.hpp>
#include <twinrun/reports/stages.hpp>

namespace twinrun::gate {
namespace {

using reports::CheckStatus;
using reports::Report;

/// By a name such as "scenario bank". Stages whose entries exist only when they fail are taken on request.
std::map<std::string, CheckStatus> statuses_of(const Report& report, bool with_generated) {
  std::map<std::string, CheckStatus> statuses;
  for (const reports::Stage& stage : reports::stages_of(report)) {
    if (!with_generated && (stage.name == "fuzzing" || stage.name == "unmutated")) continue;
    for (const reports::Entry& entry : stage.entries)
      statuses[fmt::format("{} {}", stage.noun, entry.name)] = entry.status;
  }
  return statuses;
}

void add_lost_depth(const reports::ScenarioResult& before, const reports::ScenarioResult& now,
                    std::vector<std::string>& lost) {
  if (now.status() == CheckStatus::failed) return;
  if (before.proved && !now.proved) lost.push_back(fmt::format("{} was proved, and is now only sampled", now.name));
  for (const reports::CheckResult& earlier : before.checks) {
    const reports::CheckResult* later = now.find(earlier.check);
    if (earlier.status != CheckStatus::passed || (later != nullptr && later->status == CheckStatus::passed)) continue;
    lost.push_back(fmt::format("{} no longer has a result for the check '{}'", now.name, to_string(earlier.check)));
  }
}

void add_lost_reach(const Report& baseline, const Report& report, std::vector<std::string>& lost) {
  for (const reports::StateTransition& before : baseline.transitions) {
    const bool is_reached = std::ranges::any_of(report.transitions, [&](const reports::StateTransition& now) {
      return now.from == before.from && now.to == before.to && now.count != 0;
    });
    if (before.count != 0 && !is_reached) {
      lost.push_back(fmt::format("the transition from {} to {} is no longer reached", before.from, before.to));
    }
  }
  for (const auto& [operation, count] : baseline.fuzz.operations) {
    const auto now = report.fuzz.operations.find(operation);
    if (count != 0 && (now == report.fuzz.operations.end() || now->second == 0)) {
      lost.push_back(fmt::format("no generated scenario used {}", operation));
    }
  }
}

}  // namespace

reports::Changes changes_since(const Report& baseline, const Report& report) {
  reports::Changes changes{.baseline_wave = baseline.wave};
  const bool is_whole = report.shard.count == 1 && report.finished == report.planned;
  auto before = statuses_of(baseline, true);
  const auto now = statuses_of(report, true);
  for (const auto& [name, status] : now) {
    if (status == CheckStatus::failed && before[name] != CheckStatus::failed) changes.new_failures.push_back(name);
    if (status == CheckStatus::passed && before[name] == CheckStatus::failed) changes.fixed.push_back(name);
  }
  for (const auto& [name, status] : statuses_of(baseline, false)) {
    if (!is_whole || now.contains(name)) continue;
    changes.vanished.push_back(name);
    if (status == CheckStatus::failed) changes.vanished_failures.push_back(name);
  }
  for (const reports::ScenarioResult& result : report.scenarios) {
    const auto earlier = std::ranges::find(baseline.scenarios, result.name, &reports::ScenarioResult::name);
    if (earlier != baseline.scenarios.end()) add_lost_depth(*earlier, result, changes.lost_coverage);
  }
  if (is_whole) add_lost_reach(baseline, report, changes.lost_coverage);
  return changes;
}

}  // namespace twinrun::gate
