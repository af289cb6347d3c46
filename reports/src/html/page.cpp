#include <fmt/format.h>

#include <utility>

#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/stages.hpp>

#include "../summary.hpp"
#include "../text.hpp"
#include "assets.hpp"
#include "failure_card.hpp"
#include "pictures.hpp"

namespace twinrun::reports {
namespace {

constexpr std::size_t most_failure_cards = 50;
constexpr std::array table_checks = {Check::identical, Check::legal, Check::allowed, Check::complete, Check::expect};

std::string_view sign_of(CheckStatus status) {
  constexpr auto signs = std::to_array<std::string_view>({"–", "✓", "?", "✗"});
  return signs.at(static_cast<std::size_t>(status));
}

std::string section(std::string_view id, std::string_view title, std::string_view body) {
  if (body.empty()) return "";
  return fmt::format("<h2 id=\"{}\">{}</h2><div class=\"card scroll\">{}</div>\n", id, title, body);
}

std::string table(std::string_view heads, std::string_view rows) {
  return rows.empty() ? "" : fmt::format("<table><tr>{}</tr>\n{}</table>", heads, rows);
}

std::string number_cell(std::string_view text) { return fmt::format(R"(<td class="number">{}</td>)", text); }

std::string check_cell(const CheckResult* result) {
  const CheckResult shown = result != nullptr ? *result : CheckResult{};
  return fmt::format(R"(<td class="mark {}" title="{}">{}</td>)", to_string(shown.status),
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

class Page {
 public:
  explicit Page(const Report& report) : report_(report), stages_(stages_of(report)), failures_(failures_of(report)) {}

  std::string render() const {
    const GateDecision decision = decide(report_);
    std::string html = fmt::format(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
        R"(<meta name="viewport" content="width=device-width,initial-scale=1">)"
        R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; )"
        R"(script-src 'unsafe-inline'"><title>{0}: twinrun wave {1}</title>{2}</head><body class="twinrun">)"
        R"(<header class="{3}"><h1>{4} {0}</h1><p class="why">{5}</p><p>twinrun {6} · {7}</p></header><main>)",
        headline_of(decision.answer), markup(report_.wave), style_sheet, to_string(status_of(decision.answer)),
        sign_of(status_of(decision.answer)),
        decision.reasons.empty() ? "Every check held." : markup(joined(decision.reasons, "; ")),
        markup(report_.release), markup_escaped(joined(facts_of(report_), " · ")));
    html += overview() + changes() + failure_cards();
    html += section("scenarios", "Scenarios", scenario_table());
    html += section("regressions", "Saved regressions", entry_table("regressions"));
    html += section("programs", "C++ programs on both runtimes", entry_table("programs"));
    html += section("fuzzing", "Generated scenarios",
                    bars("Verdicts", report_.fuzz.verdicts) + bars("Operations", report_.fuzz.operations));
    html += section("internals", "Internals mode", entry_table("internals"));
    if (!report_.transitions.empty()) {
      html += section("states", "P2's task states, and how often each transition was taken",
                      state_machine(report_.transitions));
    }
    html += section("mutants", "Planted faults", mutant_table());
    return html + fmt::format("</main>{}</body></html>\n", page_script);
  }

 private:
  /// It links to the first of the failures, if that has a card.
  std::string pill(std::string_view look, std::string_view text, std::span<const Failure> failures = {}) const {
    const std::size_t card = std::ranges::find(failures_, failures.data()) - failures_.begin();
    if (failures.empty() || card >= most_failure_cards) {
      return fmt::format(R"(<td><span class="pill {}">{}</span></td>)", look, text);
    }
    return fmt::format(R"(<td><a class="pill {}" href="#failure-{}">{}</a></td>)", look, card + 1, text);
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
    std::string html;
    for (const ChangeList& list : lists_of(*report_.changes)) {
      html += fmt::format(R"(<div><span class="pill {}">{}</span><ul>)", to_string(list.status), list.title);
      for (const std::string& name : list.names) html += "<li>" + markup_escaped(name) + "</li>";
      html += "</ul></div>";
    }
    return section("changes", "Since wave " + markup(report_.changes->baseline_wave),
                   html.empty() ? "No change." : R"(<div class="beside">)" + html + "</div>");
  }

  std::string failure_cards() const {
    if (failures_.empty()) return "";
    std::string html = fmt::format(R"(<h2 id="failures">{}</h2>)", counted(failures_.size(), "failure"));
    for (std::size_t at = 0; at < std::min(failures_.size(), most_failure_cards); ++at) {
      html += failure_card(*failures_[at], fmt::format("failure-{}", at + 1));
    }
    if (failures_.size() <= most_failure_cards) return html;
    return html + fmt::format("<p>report.json has the other {}.</p>", failures_.size() - most_failure_cards);
  }

  std::string scenario_table() const {
    std::vector<const ScenarioResult*> results;
    for (const ScenarioResult& result : report_.scenarios) results.push_back(&result);
    if (results.empty()) return "";
    std::ranges::sort(results, {}, [](const ScenarioResult* result) {
      return std::pair(-std::to_underlying(result->status()), result);
    });
    std::string rows;
    for (const ScenarioResult* result : results) {
      const std::string_view depth = result->proved ? "proved" : "sampled";
      const std::string_view word = result->status() == CheckStatus::passed ? depth : to_string(result->status());
      rows +=
          "<tr><td>" + markup(result->name) + scenario_remarks(*result) + "</td>" + pill(word, word, result->failures);
      for (const Check check : table_checks) rows += check_cell(result->find(check));
      const std::string allowed = result->outcomes_allowed ? grouped(*result->outcomes_allowed) : "many";
      rows += number_cell(result->outcomes_seen == 0 ? "–" : grouped(result->outcomes_seen) + " of " + allowed);
      rows += number_cell(grouped(result->executions())) + "</tr>\n";
    }
    return R"(<p class="note"><span class="pill proved">proved</span> every schedule was searched. )"
           R"(<span class="pill sampled">sampled</span> there are too many, so some were.</p>)" +
           table(
               R"(<th>Scenario</th><th>Result</th><th title="P1 and P2 write the same trace for a seed">Identical</th>)"
               R"(<th title="The oracle accepts each trace">Legal</th>)"
               R"(<th title="Free runs end as the oracle allows">Allowed</th>)"
               R"(<th title="Exhaustive search reaches the oracle's outcomes">Complete</th>)"
               R"(<th title="The file's expect lines hold">Expect</th>)"
               R"(<th class="number" title="Of those that the oracle allows">Outcomes in free runs</th>)"
               R"(<th class="number">Executions</th>)",
               rows);
  }

  std::string entry_table(std::string_view name) const {
    const auto stage = std::ranges::find(stages_, name, &Stage::name);
    if (stage == stages_.end()) return "";
    std::string rows;
    for (const Entry& entry : stage->entries) {
      rows += fmt::format("<tr><td>{}</td>{}<td class=\"note\">{}</td>{}</tr>\n", markup(entry.name),
                          pill(to_string(entry.status), to_string(entry.status), entry.failures), markup(entry.note),
                          number_cell(grouped(entry.executions)));
    }
    return table(R"(<th>Name</th><th>Result</th><th></th><th class="number">Executions</th>)", rows);
  }

  std::string mutant_table() const {
    std::string rows;
    for (const MutantResult& mutant : report_.mutants.mutants) {
      rows += fmt::format("<tr><td>{}</td>{}<td>{}</td><td class=\"note\">{}</td>{}</tr>\n", markup(mutant.name),
                          mutant.killed ? pill("passed", "caught") : pill("failed", "survived"), markup(mutant.by),
                          markup(mutant.description), number_cell(grouped(mutant.runs)));
    }
    return table(R"(<th>Mutant</th><th>Result</th><th>Caught by</th><th>Fault</th><th class="number">Runs</th>)", rows);
  }

  const Report& report_;
  const std::vector<Stage> stages_;
  const std::vector<const Failure*> failures_;
};

}  // namespace

std::string to_html(const Report& report) { return Page(report).render(); }

}  // namespace twinrun::reports
