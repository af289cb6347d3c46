#include "summary.hpp"

#include <fmt/format.h>

#include "text.hpp"

namespace twinrun::reports {

std::string_view headline_of(Conclusion answer) {
  constexpr auto headlines =
      std::to_array<std::string_view>({"Gate passed", "Gate failed", "Gate inconclusive", "Gate incomplete"});
  return headlines.at(static_cast<std::size_t>(answer));
}

CheckStatus status_of(Conclusion answer) {
  if (answer == Conclusion::pass) return CheckStatus::passed;
  return answer == Conclusion::fail ? CheckStatus::failed : CheckStatus::inconclusive;
}

std::vector<std::string> facts_of(const Report& report) {
  std::vector<std::string> facts = {"wave " + printable(report.wave), "profile " + printable(report.profile)};
  if (report.shard.count > 1) facts.push_back(fmt::format("shard {}/{}", report.shard.index, report.shard.count));
  facts.push_back(fmt::format("{} in {:.1f} s", counted(executions_of(report), "execution"), report.seconds));
  return facts;
}

std::vector<ChangeList> lists_of(const Changes& changes) {
  std::vector<ChangeList> lists = {{"New failures", CheckStatus::failed, changes.new_failures},
                                   {"Fixed", CheckStatus::passed, changes.fixed},
                                   {"Vanished", CheckStatus::inconclusive, changes.vanished},
                                   {"Lost coverage", CheckStatus::inconclusive, changes.lost_coverage}};
  std::erase_if(lists, [](const ChangeList& list) { return list.names.empty(); });
  for (ChangeList& list : lists) std::ranges::transform(list.names, list.names.begin(), printable);
  return lists;
}

std::vector<std::pair<std::string, std::uint64_t>> ranked(const Counts& counts) {
  std::vector<std::pair<std::string, std::uint64_t>> ranking;
  for (const auto& [name, count] : counts) ranking.emplace_back(printable(name), count);
  std::ranges::sort(ranking, [](const auto& one, const auto& other) {
    return std::tie(other.second, one.first) < std::tie(one.second, other.first);
  });
  return ranking;
}

std::string to_string(const trace::Outcome& outcome) {
  std::string text(to_string(outcome.verdict));
  for (const std::string& line : outcome.output) text += " " + printable(trace::quote(line));
  return text;
}

}  // namespace twinrun::reports
