#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <utility>

#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/stages.hpp>

#include "../rule_table.hpp"
#include "../summary.hpp"
#include "../text.hpp"
#include "assets.hpp"
#include "failure_card.hpp"
#include "pictures.hpp"
#include "table.hpp"

namespace twinrun::reports {
namespace {

constexpr std::size_t most_full_cards = 50;
constexpr std::size_t most_header_names = 12;
constexpr std::array table_checks = {Check::identical, Check::legal, Check::allowed, Check::complete, Check::expect};

std::string_view sign_of(CheckStatus status) {
  constexpr auto signs = std::to_array<std::string_view>({"–", "✓", "?", "✗"});
  return signs.at(static_cast<std::size_t>(status));
}

std::string section(std::string_view id, std::string_view title, std::string_view body) {
  if (body.empty()) return "";
  return fmt::format("<h2 id=\"{}\">{}</h2><div class=\"card scroll\">{}</div>\n", id, title, body);
}

std::string check_mark(const CheckResult* result) {
  const CheckResult shown = result != nullptr ? *result : CheckResult{};
  return fmt::format(R"(<b class="{}" title="{}">{}</b>)", to_string(shown.status),
                     markup(shown.note.empty() ? counted(shown.executions, "execution") : shown.note),
                     sign_of(shown.status));
}

/// Why a check is inconclusive, and the outcomes that were not reached.
std::string scenario_remarks(const ScenarioResult& result) {
  std::string html;
  for (const CheckResult& check : result.checks) {
    if (check.status == CheckStatus::inconclusive) html += fmt::format(R"(<p class="note">{}</p>)", markup(check.note));
  }
  if (result.not_reached.empty()) return html;
  html += fmt::format("<details><summary>{} not reached</summary><ul>", counted(result.not_reached.size(), "outcome"));
  for (const trace::Outcome& outcome : result.not_reached)
    html += "<li>" + markup_escaped(to_string(outcome)) + "</li>";
  return html + "</ul></details>";
}

std::string bars(std::string_view title, const Counts& counts) {
  if (counts.empty()) return "";
  const auto ranking = ranked(counts);
  std::string html = fmt::format(R"(<h4>{}</h4><div class="bars">)", title);
  for (const auto& [name, count] : ranking) {
    html += fmt::format(R"(<div style="--share:{:.0f}%"><span>{}</span><span>{}</span></div>)",
                        100.0 * count / std::max<std::uint64_t>(ranking.front().second, 1), markup_escaped(name),
                        grouped(count));
  }
  return html + "</div>";
}

/// The case in which a mutant was caught, by which check, and the rule that it broke.
std::string caught_by(const MutantResult& mutant) {
  if (!mutant.killed) return "";
  if (!mutant.failure) return markup(mutant.by);
  const Failure& failure = *mutant.failure;
  const std::string broken =
      failure.rule.empty() ? story_of(failure, SIZE_MAX).title : "broken rule: " + printable(failure.rule);
  return fmt::format(R"(<code>{}</code> <span class="note">(check '{}')</span><br>{})",
                     markup(without_folders({failure.scenario}).file), markup(mutant.by),
                     markup_escaped(clipped(broken, 200)));
}

/// "2026-03-01T17:05:00Z" becomes "2026-03-01 17:05 UTC".
std::string date_of(std::string_view started) {
  if (started.size() < 16 || !started.ends_with('Z')) return std::string(started);
  return fmt::format("{} {} UTC", started.substr(0, 10), started.substr(11, 5));
}

/// The first few, and how many more there are at `anchor`.
std::string first_few(std::vector<std::string> names, std::string_view anchor) {
  if (names.size() <= most_header_names) return joined(names);
  const std::size_t more = names.size() - most_header_names;
  names.resize(most_header_names);
  return fmt::format(R"({} and <a href="#{}">{} more</a>)", joined(names), anchor, grouped(more));
}

std::string unreached_lines(const Reach& reach) {
  std::string rows;
  for (const auto& [file, lines] : reach.unreached) {
    rows += fmt::format("<li><code>{}</code>: {}</li>", markup(file), fmt::join(lines, ", "));
  }
  return fmt::format("<details><summary>{} of {}</summary><ul>{}</ul></details>",
                     grouped(reach.lines - reach.reached()), counted(reach.lines, "line"), rows);
}

class Page {
 public:
  explicit Page(const Report& report) : report_(report), stages_(stages_of(report)), failures_(failures_of(report)) {
    for (const Failure* failure : failures_) cards_.emplace(failure, fmt::format("failure-{}", cards_.size() + 1));
  }

  std::string render() const {
    const GateDecision decision = decide(report_);
    std::string html = fmt::format(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
        R"(<meta name="viewport" content="width=device-width,initial-scale=1">)"
        R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; )"
        R"(script-src 'unsafe-inline'"><title>{}: twinrun wave {}</title>{}</head><body class="twinrun">{}<main>)",
        headline_of(decision.answer), markup(report_.wave), style_sheet, header(decision));
    html += overview() + changes() + failure_cards();
    for (const Stage& stage : stages_) html += stage_section(stage);
    if (!report_.transitions.empty()) {
      html += section("states", "P2's task states, and how often each transition was taken",
                      state_machine(report_.transitions));
    }
    if (report_.reach.lines != 0)
      html += section("reach", "Lines of the runtimes that no search reached", unreached_lines(report_.reach));
    return html + fmt::format("</main>{}</body></html>\n", page_script);
  }

 private:
  /// `html` as a link to the card of the first of the failures, if there is one.
  std::string linked(std::string_view html, std::span<const Failure> failures) const {
    if (failures.empty()) return std::string(html);
    return fmt::format(R"(<a href="#{}">{}</a>)", cards_.at(failures.data()), html);
  }

  static std::string pill(std::string_view look, std::string_view text) {
    return fmt::format(R"(<span class="pill {}">{}</span>)", look, text);
  }

  std::string header(const GateDecision& decision) const {
    const CheckStatus status = status_of(decision.answer);
    std::string html =
        fmt::format(R"(<header class="{}"><h1>{} {}</h1><p class="why">{}</p>)", to_string(status), sign_of(status),
                    headline_of(decision.answer),
                    decision.reasons.empty() ? "Every check held." : markup(joined(decision.reasons, "; ")));
    const auto line = [&](std::string_view title, const std::string& text) {
      if (!text.empty()) html += fmt::format("<p><b>{}:</b> {}</p>", title, text);
    };
    std::vector<std::string> failed;
    for (const Stage& stage : stages_) {
      for (const Entry& entry : stage.entries) {
        if (!entry.failures.empty()) failed.push_back(linked(markup(entry.name), entry.failures));
      }
    }
    line("Failed", first_few(failed, "failures"));
    if (report_.changes) {
      std::vector<std::string> vanished;
      for (const std::string& name : report_.changes->vanished_failures) vanished.push_back(markup(name));
      line(fmt::format("Failed in wave {}, and did not run now", markup(report_.changes->baseline_wave)),
           first_few(vanished, "changes"));
    }
    line("Run with a planted fault, the mutant", markup(report_.mutant));
    std::vector<std::string> facts = facts_of(report_);
    facts.insert(facts.begin(), "twinrun " + printable(report_.release));
    if (!report_.started.empty()) facts.insert(facts.begin(), printable(date_of(report_.started)));
    return html + R"(<p class="facts">)" + markup_escaped(joined(facts, " · ")) + "</p></header>";
  }

  std::string overview() const {
    std::string html;
    for (const Stage& stage : stages_) {
      html += fmt::format(R"(<a class="card {0}" href="#{1}"><b>{2} {1}</b><span class="note">{3}</span></a>)",
                          to_string(stage.status()), stage.name, sign_of(stage.status()), stage.summary);
    }
    return html.empty() ? "" : "<nav>" + html + "</nav>\n";
  }

  std::string changes() const {
    if (!report_.changes) return "";
    std::map<std::string, std::span<const Failure>> failures;  // By the name that a list of changes gives a case.
    for (const Stage& stage : stages_) {
      for (const Entry& entry : stage.entries) {
        failures.emplace(fmt::format("{} {}", stage.noun, printable(entry.name)), entry.failures);
      }
    }
    std::string html;
    for (const ChangeList& list : lists_of(*report_.changes)) {
      html += "<div>" + pill(to_string(list.status), list.title) + "<ul>";
      for (const std::string& name : list.names)
        html += "<li>" + linked(markup_escaped(name), failures[name]) + "</li>";
      html += "</ul></div>";
    }
    return section("changes", "Since wave " + markup(report_.changes->baseline_wave),
                   html.empty() ? "No change." : R"(<div class="beside">)" + html + "</div>");
  }

  std::string failure_cards() const {
    if (failures_.empty()) return "";
    std::map<const Failure*, std::string_view> inputs;
    for (const auto* results : {&report_.regressions, &report_.scenarios}) {
      for (const ScenarioResult& result : *results) {
        for (const Failure& failure : result.failures) inputs[&failure] = result.path;
      }
    }
    std::string html = fmt::format(R"(<h2 id="failures">{}</h2>)", counted(failures_.size(), "failure"));
    for (std::size_t at = 0; const Failure* failure : failures_) {
      if (at == most_full_cards)
        html += "<p>The other failures are shown without their steps, which report.json has.</p>";
      html += failure_card(*failure, cards_.at(failure), files_of(*failure, inputs[failure]),
                           at++ < most_full_cards ? CardSize::full : CardSize::brief);
    }
    return html;
  }

  std::string stage_section(const Stage& stage) const {
    if (stage.name == "scenarios") return section(stage.name, "Scenarios", scenario_table());
    if (stage.name == "mutants") return section(stage.name, "Planted faults", mutant_table(stage));
    if (stage.name == "runtimes") return section(stage.name, "Certified runtimes, by rule", rules_by_runtime());
    if (stage.name == "fuzzing") {
      const std::string counts = bars("Verdicts", report_.fuzz.verdicts) + bars("Operations", report_.fuzz.operations);
      return section(stage.name, "Generated scenarios", entry_table(stage) + counts);
    }
    const std::map<std::string_view, std::string_view> titles = {{"regressions", "Saved regressions"},
                                                                 {"programs", "C++ programs on both runtimes"},
                                                                 {"internals", "Internals mode"},
                                                                 {"unmutated", "Failures with no planted fault"}};
    return section(stage.name, titles.contains(stage.name) ? titles.at(stage.name) : stage.name, entry_table(stage));
  }

  std::string scenario_table() const {
    std::vector<const ScenarioResult*> results;
    for (const ScenarioResult& result : report_.scenarios) results.push_back(&result);
    std::ranges::sort(results, {}, [](const ScenarioResult* result) {
      return std::pair(-std::to_underlying(result->status()), result);
    });
    Table table({{"Scenario", "name"},
                 {"Result", "result"},
                 {"Identical", "mark", "P1 and P2 write the same trace for a seed"},
                 {"Legal", "mark", "The oracle accepts each trace"},
                 {"Allowed", "mark", "Free runs end as the oracle allows"},
                 {"Complete", "mark", "Exhaustive search reaches the oracle's outcomes"},
                 {"Expect", "mark", "The file's expect lines hold"},
                 {"Outcomes in free runs", "number", "Of those that the oracle allows"},
                 {"Executions", "number"}});
    for (const ScenarioResult* result : results) {
      const std::string_view depth = result->proved ? "proved" : "sampled";
      const std::string_view word = result->status() == CheckStatus::passed ? depth : to_string(result->status());
      std::vector<std::string> cells = {linked(markup(result->name), result->failures) + scenario_remarks(*result),
                                        linked(pill(word, word), result->failures)};
      for (const Check check : table_checks) cells.push_back(check_mark(result->find(check)));
      const std::string allowed = result->outcomes_allowed ? grouped(*result->outcomes_allowed) : "many";
      cells.push_back(result->outcomes_seen == 0 ? "–" : grouped(result->outcomes_seen) + " of " + allowed);
      cells.push_back(grouped(result->executions()));
      table.add_row(cells);
    }
    return fmt::format(R"(<p class="note">{} every schedule was searched. {} there are too many, so some were.</p>{})",
                       pill("proved", "proved"), pill("sampled", "sampled"), table.render());
  }

  std::string rules_by_runtime() const {
    RuleTable rules = rule_table_of(report_);
    std::vector<Table::Column> columns = {{"Rule", "name"}};
    for (std::string& runtime : rules.runtimes) columns.push_back({runtime = markup_escaped(runtime), "prose"});
    Table table(std::move(columns));
    for (const RuleTable::Row& row : rules.rows) {
      std::vector<std::string> cells = {markup_escaped(row.rule)};
      for (const RuleTable::Cell& cell : row.cells)
        cells.push_back(linked(pill(to_string(cell.status), markup_escaped(cell.text)), cell.failures));
      table.add_row(cells);
    }
    return table.render();
  }

  std::string entry_table(const Stage& stage) const {
    Table table({{"Name", "name"}, {"Result", "result"}, {"", "note prose"}, {"Executions", "number"}});
    for (const Entry& entry : stage.entries) {
      table.add_row({linked(markup(entry.name), entry.failures),
                     linked(pill(to_string(entry.status), to_string(entry.status)), entry.failures), markup(entry.note),
                     grouped(entry.executions)});
    }
    return table.render();
  }

  /// The stage has an entry for each mutant, in the same order.
  std::string mutant_table(const Stage& stage) const {
    Table table({{"Mutant", "name"},
                 {"Result", "result"},
                 {"Fault", "note prose"},
                 {"Caught by", "prose"},
                 {"Runs", "number"}});
    for (std::size_t at = 0; const MutantResult& mutant : report_.mutants.mutants) {
      const Entry& entry = stage.entries.at(at++);
      const bool is_undecided = entry.status == CheckStatus::inconclusive;
      const std::string_view fate = mutant.killed ? "caught" : "survived";
      table.add_row({markup(mutant.name), pill(to_string(entry.status), is_undecided ? "undecided" : fate),
                     markup(mutant.description), is_undecided ? markup(entry.note) : caught_by(mutant),
                     grouped(mutant.runs)});
    }
    return table.render();
  }

  const Report& report_;
  const std::vector<Stage> stages_;
  const std::vector<const Failure*> failures_;
  std::map<const Failure*, std::string> cards_;  ///< The id of each one's card.
};

}  // namespace

std::string to_html(const Report& report) { return Page(report).render(); }

}  // namespace twinrun::reports
