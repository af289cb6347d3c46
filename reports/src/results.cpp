#include <algorithm>
#include <iterator>
#include <utility>

#include <twinrun/reports/results.hpp>

#include "text.hpp"

namespace twinrun::reports {
namespace {

constexpr auto status_names = std::to_array<std::string_view>({"not_applicable", "passed", "inconclusive", "failed"});

}  // namespace

std::string_view to_string(CheckStatus status) { return status_names.at(static_cast<std::size_t>(status)); }
std::optional<CheckStatus> parse_status(std::string_view name) {
  return enumerator_called<CheckStatus>(status_names, name);
}

CheckStatus ScenarioResult::status() const {
  CheckStatus worst = failures.empty() ? CheckStatus::not_applicable : CheckStatus::failed;
  for (const CheckResult& result : checks) worst = std::max(worst, result.status);
  return worst;
}

std::uint64_t ScenarioResult::executions() const {
  std::uint64_t total = 0;
  for (const CheckResult& result : checks) total += result.executions;
  return total;
}

const CheckResult* ScenarioResult::find(Check check) const {
  const auto found = std::ranges::find(checks, check, &CheckResult::check);
  return found == checks.end() ? nullptr : &*found;
}

CheckStatus ChecksResult::status() const {
  CheckStatus worst = complete ? CheckStatus::not_applicable : CheckStatus::inconclusive;
  for (const ScenarioResult& result : results) worst = std::max(worst, result.status());
  return worst;
}

std::uint64_t ChecksResult::executions() const {
  std::uint64_t total = 0;
  for (const ScenarioResult& result : results) total += result.executions();
  return total;
}

void FuzzResult::add(FuzzResult more) {
  cases += more.cases;
  proved += more.proved;
  inconclusive += more.inconclusive;
  short_of_resources += more.short_of_resources;
  executions += more.executions;
  internals_runs += more.internals_runs;
  digest += more.digest;
  for (const auto& [name, count] : more.operations) operations[name] += count;
  for (const auto& [name, count] : more.verdicts) verdicts[name] += count;
  std::ranges::move(more.failures, std::back_inserter(failures));
}

ProgramResult test_result_of(std::string name, CaseResult result) {
  ProgramResult test{.name = std::move(name), .executions = result.runs, .note = std::move(result.note)};
  if (result.skipped) test.status = CheckStatus::not_applicable;
  if (result.verdict == Verdict::inconclusive) test.status = CheckStatus::inconclusive;
  if (result.failure) {
    test.status = CheckStatus::failed;
    test.note = to_string(result.verdict);
    test.failures.push_back(std::move(*result.failure));
  }
  return test;
}

std::uint64_t Reach::reached() const {
  std::uint64_t count = lines;
  for (const UnreachedLines& part : unreached) count -= part.lines.size();
  return count;
}

void Reach::add(const Reach& other) {
  if (lines == 0) *this = other;
  if (other.lines == 0) return;
  for (UnreachedLines& ours : unreached) {
    const auto theirs = std::ranges::find(other.unreached, ours.file, &UnreachedLines::file);
    std::erase_if(ours.lines, [&](std::uint32_t line) {
      return theirs == other.unreached.end() || !std::ranges::binary_search(theirs->lines, line);
    });
  }
  std::erase_if(unreached, [](const UnreachedLines& part) { return part.lines.empty(); });
}

void add_transitions(Transitions& total, const Transitions& more) {
  for (const StateTransition& edge : more) {
    const auto same = std::ranges::find_if(
        total, [&](const StateTransition& known) { return known.from == edge.from && known.to == edge.to; });
    if (same == total.end()) {
      total.push_back(edge);
    } else {
      same->count += edge.count;
    }
  }
}

}  // namespace twinrun::reports
