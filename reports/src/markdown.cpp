#include <fmt/format.h>

#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/stages.hpp>

#include "rule_table.hpp"
#include "story.hpp"
#include "summary.hpp"
#include "text.hpp"

namespace twinrun::reports {
namespace {

// GitHub refuses a comment of more than 65,536 characters.
constexpr std::size_t markdown_room = 50'000;
constexpr std::size_t most_markdown_items = 20;

/// More backticks than `text` has in a row, so that nothing in it can close them.
std::string backticks_around(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');
}

/// A code span is the only place where links, mentions, emoji and HTML all stay text.
std::string code_span(std::string_view text) {
  const std::string shown = clipped(printable(text), 200);
  return fmt::format("{0}{1}{2}{1}{0}", backticks_around(shown, 1), shown.contains('`') || shown.empty() ? " " : "",
                     shown);
}

std::string_view emoji_of(CheckStatus status) {
  constexpr auto emoji = std::to_array<std::string_view>({"➖", "✅", "⚠️", "❌"});
  return emoji.at(static_cast<std::size_t>(status));
}

std::string bullets(std::string_view title, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string text = fmt::format("\n**{}**\n\n", title);
  for (const std::string& item : std::span(items).first(std::min(items.size(), most_markdown_items))) {
    text += "- " + code_span(item) + "\n";
  }
  if (items.size() > most_markdown_items) text += fmt::format("- and {} more\n", items.size() - most_markdown_items);
  return text;
}

/// Only the rules that did not hold everywhere.
std::vector<std::string> rules_not_held(const RuleTable& table) {
  std::vector<std::string> items;
  for (const RuleTable::Row& row : table.rows) {
    for (std::size_t at = 0; at < row.cells.size(); ++at) {
      if (row.cells[at].status != CheckStatus::passed)
        items.push_back(fmt::format("{} on {}: {}", row.rule, table.runtimes[at], row.cells[at].text));
    }
  }
  return items;
}

}  // namespace

std::string to_markdown(const Report& report) {
  const GateDecision decision = decide(report);
  std::string text = fmt::format("## {} twinrun: {}\n\n{}\n", emoji_of(status_of(decision.answer)),
                                 headline_of(decision.answer), code_span(joined(facts_of(report))));
  text += bullets("Why", decision.reasons);

  std::vector<std::string> troubled;
  text += "\n| | Stage | Result | Executions |\n|---|---|---|--:|\n";
  for (const Stage& stage : stages_of(report)) {
    text += fmt::format("| {} | {} | {} | {} |\n", emoji_of(stage.status()), stage.name, stage.summary,
                        grouped(stage.executions()));
    for (const Entry& entry : stage.entries) {
      if (entry.status > CheckStatus::passed)
        troubled.push_back(entry.name + (entry.note.empty() ? "" : ": ") + entry.note);
    }
  }
  text += bullets("Not passed", troubled) +
          bullets("Rules that were not shown to hold", rules_not_held(rule_table_of(report)));

  if (report.changes) {
    const std::vector<ChangeList> lists = lists_of(*report.changes);
    text += fmt::format("\n### Since wave {}\n{}", code_span(report.changes->baseline_wave),
                        lists.empty() ? "\nNo change.\n" : "");
    for (const ChangeList& list : lists) text += bullets(list.title, list.names);
  }

  const std::vector<const Failure*> failures = failures_of(report);
  for (std::size_t left = failures.size(); const Failure* failure : failures) {
    const std::string told = to_text(*failure);
    if (text.size() + told.size() > markdown_room) {
      return text + fmt::format("\nThe full report has {}.\n", counted(left, "more failure"));
    }
    text += fmt::format("\n### {0} in {1}\n\n{2}text\n{3}{2}\n", to_string(failure->verdict),
                        code_span(failure->scenario), backticks_around(told, 3), told);
    --left;
  }
  return text;
}

}  // namespace twinrun::reports
