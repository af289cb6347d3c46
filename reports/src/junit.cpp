#include <fmt/format.h>

#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/stages.hpp>

#include "story.hpp"
#include "text.hpp"

namespace twinrun::reports {
namespace {

/// Some CI servers show only the attribute and some only the text, so both give the reason.
std::string junit_problem(const Entry& entry) {
  if (entry.status == CheckStatus::not_applicable) return "<skipped/>";
  if (entry.status == CheckStatus::passed) return "";
  // Not <skipped>, which CI servers show as green.
  if (entry.status == CheckStatus::inconclusive) {
    return fmt::format(R"(<error type="inconclusive" message="{0}">{0}</error>)", markup(entry.note));
  }
  if (entry.failures.empty())
    return fmt::format(R"(<failure type="failed" message="{0}">{0}</failure>)", markup(entry.note));
  std::vector<std::string> texts;
  for (const Failure& failure : entry.failures) texts.push_back(to_text(failure));
  const Failure& first = entry.failures.front();
  return fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", to_string(first.verdict),
                     markup_escaped(story_of(first, 1).title), markup_escaped(joined(texts, "\n")));
}

}  // namespace

std::string to_junit(const Report& report) {
  std::vector<Stage> stages = stages_of(report);
  const GateDecision decision = decide(report);
  if (decision.answer == Conclusion::incomplete || !report.incomplete.empty() || stages.empty()) {
    const Entry whole{
        .name = "ran to its end", .status = CheckStatus::inconclusive, .note = joined(decision.reasons, "; ")};
    stages.push_back({.name = "gate", .entries = {whole}});
  }

  std::string suites;
  Stage all;
  for (const Stage& stage : stages) {
    std::string cases;
    double seconds = 0;
    for (const Entry& entry : stage.entries) {
      cases += fmt::format("    <testcase classname=\"twinrun.{}\" name=\"{}\" time=\"{:.3f}\">{}</testcase>\n",
                           stage.name, markup(entry.name), entry.seconds, junit_problem(entry));
      seconds += entry.seconds;
      all.entries.push_back(entry);
    }
    suites += fmt::format(
        "  <testsuite name=\"twinrun.{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{:.3f}\">\n"
        "{}  </testsuite>\n",
        stage.name, stage.entries.size(), stage.count(CheckStatus::failed), stage.count(CheckStatus::inconclusive),
        stage.count(CheckStatus::not_applicable), seconds, cases);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites name=\"twinrun gate {}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\">\n"
      "{}</testsuites>\n",
      markup(report.wave), all.entries.size(), all.count(CheckStatus::failed), all.count(CheckStatus::inconclusive),
      report.seconds, suites);
}

}  // namespace twinrun::reports
