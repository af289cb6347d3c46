#include <fmt/format.h>

#include <twinrun/reports/stages.hpp>
#include <twinrun/reports/terminal.hpp>

#include "paint.hpp"
#include "rule_table.hpp"
#include "story.hpp"
#include "summary.hpp"
#include "text.hpp"

namespace twinrun::reports {
namespace {

std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return printable(text);
}

constexpr std::size_t most_gate_failures = 5;

std::string badge(CheckStatus status, Paint paint) {
  constexpr auto words = std::to_array<std::string_view>({"-   ", "ok  ", "?   ", "FAIL"});
  return paint.as(status, words.at(static_cast<std::size_t>(status)));
}

std::string entry_rows(const std::vector<Entry>& entries, Paint paint) {
  std::size_t width = 0;
  for (const Entry& entry : entries) width = std::max(width, width_of(printable(entry.name)));
  std::string text;
  for (const Entry& entry : entries) {
    text += fmt::format("{}  {:<{}}  {}\n", badge(entry.status, paint), printable(entry.name), width,
                        on_one_line(entry.note));
  }
  return text;
}

/// The entries of a command that has one kind of work, then their failures, then the tally.
std::string listing_of(const Report& report, Style style) {
  const Paint paint{style};
  const std::vector<Stage> stages = stages_of(report);
  std::string text;
  for (const Stage& stage : stages) text += entry_rows(stage.entries, paint);
  for (const Failure* failure : failures_of(report)) text += "\n" + to_text(*failure, style);
  for (const Stage& stage : stages) {
    text += fmt::format("\n{}: {}; {}\n", counted(stage.entries.size(), stage.noun),
                        paint.as(stage.status(), stage.summary), counted(stage.executions(), "execution"));
  }
  return text;
}

std::string count_rows(std::string_view title, const Counts& counts) {
  constexpr std::size_t columns = 4;
  if (counts.empty()) return "";
  std::string text = fmt::format("{}:", title);
  for (std::size_t at = 0; const auto& [name, count] : ranked(counts)) {
    text += fmt::format("{}  {:<13}{:>9}", at++ % columns == 0 ? "\n" : "  ", name, grouped(count));
  }
  return text + "\n";
}

std::string transition_rows(const Transitions& transitions) {
  std::string text = transitions.empty() ? "" : "State transitions:\n";
  for (const StateTransition& edge : transitions) {
    text += fmt::format("  {:<9} -> {:<9} {:>11}\n", printable(edge.from), printable(edge.to), grouped(edge.count));
  }
  return text;
}

std::string rule_rows(const RuleTable& table, Paint paint) {
  if (table.rows.empty()) return "";
  std::vector<std::size_t> widths;
  std::string text = fmt::format("{:<24}", "Rule");
  for (const std::string& runtime : table.runtimes) {
    std::size_t width = width_of(runtime);
    for (const RuleTable::Row& row : table.rows) width = std::max(width, width_of(row.cells[widths.size()].text));
    // The last column is not padded.
    widths.push_back(widths.size() + 1 < table.runtimes.size() ? width : 0);
    text += fmt::format("  {:<{}}", runtime, widths.back());
  }
  for (const RuleTable::Row& row : table.rows) {
    text += fmt::format("\n{:<24}", row.rule);
    for (std::size_t at = 0; const RuleTable::Cell& cell : row.cells)
      text += "  " + paint.as(cell.status, fmt::format("{:<{}}", cell.text, widths[at++]));
  }
  return text + "\n\n";
}

std::string change_rows(const Changes& changes, Paint paint) {
  const std::vector<ChangeList> lists = lists_of(changes);
  std::string text =
      fmt::format("\nSince wave {}:{}\n", printable(changes.baseline_wave), lists.empty() ? " no change" : "");
  for (const ChangeList& list : lists) {
    text += fmt::format("  {}\n    {}\n", paint.as(list.status, list.title), joined(list.names, "\n    "));
  }
  return text;
}

}  // namespace

std::string to_text(const OutcomesResult& result, Style style) {
  const Paint paint{style};
  std::string text;
  for (const trace::Outcome& outcome : result.outcomes) text += to_string(outcome) + "\n";
  const std::string count = counted(result.outcomes.size(), "outcome");
  if (result.complete) {
    return text + paint.faint(count + ", and there are no others.") + "\n" +
           (result.note.empty() ? "" : printable(result.note) + "\n");
  }
  return text + paint.as(CheckStatus::inconclusive, count + " so far; there may be more: " + on_one_line(result.note)) +
         "\n";
}

std::string to_text(const ChecksResult& result, Style style) {
  return listing_of({.scenarios = result.results}, style);
}
std::string to_text(const ProgramResult& result, Style style) { return listing_of({.programs = {result}}, style); }

/// Whoever asks about one mutant also gets what caught it.
std::string to_text(const MutantsResult& result, Style style) {
  std::string listing = listing_of({.mutants = result}, style);
  if (result.mutants.size() != 1 || !result.mutants.front().failure) return listing;
  const Failure& failure = *result.mutants.front().failure;
  std::string scenario;
  for (const std::string_view line : split_lines(failure.source)) scenario += printable_source(line) + "\n";
  return scenario + (scenario.empty() ? "" : "\n") + to_text(failure, style) + "\n" + listing;
}

std::string to_text(const std::vector<InternalsResult>& results, Style style) {
  Transitions total;
  for (const InternalsResult& result : results) add_transitions(total, result.transitions);
  return transition_rows(total) + (total.empty() ? "" : "\n") + listing_of({.internals = results}, style);
}

std::string to_text(const ExploreResult& result, Style style) {
  if (result.failure) return to_text(*result.failure, style);
  const CheckStatus status = result.verdict == Verdict::pass ? CheckStatus::passed : CheckStatus::inconclusive;
  std::string text =
      fmt::format("{}: no failure in {}{}.\n", Paint{style}.as(status, to_string(result.verdict)),
                  counted(result.runs, "run"), result.exhausted ? ", which are all the schedules there are" : "");
  for (const std::string& caveat : result.caveats) text += printable(caveat) + "\n";
  return text;
}

std::string to_text(const ReplayResult& result, Style style) {
  const Paint paint{style};
  std::string text = result.failure ? to_text(*result.failure, style) + "\n" : "";
  text += result.reproduced
              ? fmt::format("Reproduced: {}.\n", result.failure ? name_of(*result.failure) : to_string(result.verdict))
              : fmt::format("{}: it was saved as {}, and now gives {}.\n", paint.bold("Not reproduced"),
                            to_string(result.recorded), to_string(result.verdict));
  for (const std::string_view line : split_lines(result.note)) text += printable(line) + "\n";
  return text;
}

std::string to_text(const FuzzResult& result, Style style) {
  std::string text = count_rows("Operations", result.operations) + count_rows("Verdicts", result.verdicts);
  for (const Failure& failure : result.failures) text += "\n" + to_text(failure, style);
  for (const Stage& stage : stages_of({.fuzz = result})) {
    text +=
        fmt::format("\nFuzzing: {}; {}, {} of them in internals mode\n", Paint{style}.as(stage.status(), stage.summary),
                    counted(stage.executions(), "execution"), grouped(result.internals_runs));
  }
  return text;
}

std::string to_text(const Report& report, Style style) {
  const Paint paint{style};
  std::string text;
  const std::vector<const Failure*> failures = failures_of(report);
  for (const Failure* failure : std::span(failures).first(std::min(failures.size(), most_gate_failures))) {
    text += to_text(*failure, style) + "\n";
  }
  if (failures.size() > most_gate_failures) {
    text += fmt::format("The report has {}.\n\n", counted(failures.size() - most_gate_failures, "more failure"));
  }
  text += rule_rows(rule_table_of(report), paint);
  for (Stage& stage : stages_of(report)) {
    text += fmt::format("{}  {:<12} {}\n", badge(stage.status(), paint), stage.name, stage.summary);
    std::erase_if(stage.entries, [](const Entry& entry) { return entry.status <= CheckStatus::passed; });
    const std::string rows = entry_rows(stage.entries, paint);
    for (const std::string_view row : split_lines(rows)) text += fmt::format("      {}\n", row);
  }
  if (!report.transitions.empty()) {
    const std::size_t unreached = std::ranges::count(report.transitions, 0U, &StateTransition::count);
    text += fmt::format("      {:<12} {} of {} reached\n", "transitions", report.transitions.size() - unreached,
                        report.transitions.size());
  }
  if (report.reach.lines != 0) {
    text += fmt::format("      {:<12} {} of {} reached\n", "lines", grouped(report.reach.reached()),
                        grouped(report.reach.lines));
  }
  if (report.changes) text += change_rows(*report.changes, paint);
  const GateDecision decision = decide(report);
  text += fmt::format("\n{}{}{} ({})\n", paint.as(status_of(decision.answer), headline_of(decision.answer)),
                      decision.reasons.empty() ? "" : ": ", printable(joined(decision.reasons, "; ")),
                      joined(facts_of(report)));
  return text;
}

}  // namespace twinrun::reports
