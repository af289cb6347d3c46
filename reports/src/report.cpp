#include <fmt/format.h>

#include <twinrun/reports/report.hpp>
#include <twinrun/reports/stages.hpp>

#include "text.hpp"

namespace twinrun::reports {

std::string_view to_string(Conclusion answer) {
  constexpr auto names = std::to_array<std::string_view>({"pass", "fail", "inconclusive", "incomplete"});
  return names.at(static_cast<std::size_t>(answer));
}

GateDecision decide(const Report& report) {
  GateDecision decision;
  const auto object = [&](Conclusion answer, std::string reason) {
    if (decision.answer == Conclusion::pass) decision.answer = answer;
    decision.reasons.push_back(std::move(reason));
  };
  const std::vector<Stage> stages = stages_of(report);
  for (const Stage& stage : stages) {
    if (const auto failed = stage.count(CheckStatus::failed)) {
      object(Conclusion::fail, fmt::format("{} {}", counted(failed, stage.noun), stage.failing));
    }
  }
  if (!report.incomplete.empty() || report.finished < report.planned) {
    object(Conclusion::incomplete, fmt::format("{} of {} pieces of work are done{}{}", report.finished, report.planned,
                                               report.incomplete.empty() ? "" : ": ", report.incomplete));
  }
  for (const std::string& error : report.errors) object(Conclusion::incomplete, error);
  for (const Stage& stage : stages) {
    if (const auto open = stage.count(CheckStatus::inconclusive)) {
      // The fuzzing has one entry for all of its scenarios.
      const std::uint64_t count = stage.name == "fuzzing" ? report.fuzz.inconclusive : open;
      object(Conclusion::inconclusive, counted(count, stage.noun) + " inconclusive");
    }
  }
  if (decision.answer == Conclusion::pass && executions_of(report) == 0)
    object(Conclusion::inconclusive, "nothing was run");
  return decision;
}

std::vector<const Failure*> failures_of(const Report& report) {
  std::vector<const Failure*> failures;
  for (const Stage& stage : stages_of(report)) {
    for (const Entry& entry : stage.entries) {
      for (const Failure& failure : entry.failures) failures.push_back(&failure);
    }
  }
  return failures;
}

std::uint64_t executions_of(const Report& report) {
  std::uint64_t total = 0;
  for (const Stage& stage : stages_of(report)) total += stage.executions();
  return total;
}

}  // namespace twinrun::reports
