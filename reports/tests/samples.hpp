// Results to render.
#pragma once

#include <string>

#include <twinrun/reports/report.hpp>

namespace twinrun::reports {

/// Markup of every format, control characters, a character that XML forbids, and bytes that are not UTF-8.
inline const std::string hostile =
    std::string("</script><b x=\"'\">&amp; ]]> ``` | [a](b) \x1b[31m\r\n\xc2\x9b\xef\xbf\xbf \xff\xc3 é") + '\0';

inline Failure sample_deadlock() {
  using enum trace::Op;
  const auto at = [](std::uint32_t line) { return trace::Place{"my bank.twin", line}; };
  Failure failure{.verdict = Verdict::deadlock,
                  .scenario = "bank",
                  .source =
                      "fn main() {\n  spawn pay()\n  lock(a)\n  recv(done)\n  lock(b)\n}\n"
                      "fn pay() {\n\tlock(b)\n  send(done, 5)\n  lock(a)\n}\n",
                  .searched = {.runs = 7, .strategy = "auto", .steps_before_shrinking = 12},
                  .seed = 3,
                  .command = {"twinrun", "replay", "out/my bank.replay.json"}};
  failure.execution = {
      .outcome = {Verdict::deadlock},
      .events = {{"main", spawn, {}, "main.1", "pay", {}, at(2)},
                 {"main", lock, {}, "main#1", "", {}, at(3)},
                 {"main", check, {}, "", "0", {}, at(3)},
                 {"main", recv, {}, "main#3", "", trace::Status::blocked, at(4)},
                 {"main.1", lock, {}, "main#2", "", {}, at(8)},
                 {"main.1", send, {}, "main#3", "5", {}, at(9)},
                 {"main", wake, {}, "main#3", "5", {}, at(4)}},
      .waiting = {{"main", lock, {"main#2"}, {"main.1"}, at(5)}, {"main.1", lock, {"main#1"}, {"main"}, at(10)}},
      .labels = {{"main#1", "a"}, {"main#2", "b"}, {"main#3", "done"}},
      .steps = 6};
  return failure;
}

inline ScenarioResult sample_scenario(std::string name, CheckStatus status) {
  ScenarioResult result{.name = std::move(name), .checks = {{Check::identical, status, 100}}, .proved = true};
  if (status == CheckStatus::failed) result.failures = {sample_deadlock()};
  return result;
}

inline Report green_report() {
  return {.release = "0.1.0",
          .wave = "one",
          .profile = "quick",
          .planned = 3,
          .finished = 3,
          .scenarios = {sample_scenario("pipeline", CheckStatus::passed)},
          .fuzz = {.cases = 4, .proved = 2, .executions = 40, .operations = {{"send", 9}}, .verdicts = {{"pass", 4}}},
          .mutants = {.mutants = {{.name = "split_task", .killed = true, .by = "internals", .runs = 31}}},
          .transitions = {{"idle", "ready", 5}, {"ready", "running", 0}}};
}

/// With `text` wherever a user's text can stand.
inline Report red_report(const std::string& text) {
  Failure failure = sample_deadlock();
  failure.rule = failure.message = failure.scenario = failure.runtime = failure.place.file = text;
  failure.place.line = 1;
  failure.source.insert(0, text);
  failure.history = failure.command = failure.execution.outcome.output = {text};
  failure.execution.labels = {{"main.1", text}, {"main#1", text + "a"}};
  failure.execution.events[5].value = text;
  failure.difference = Difference{text, text, 2, {text}, {text}, {}};

  Report report = green_report();
  report.wave = report.profile = report.release = text;
  report.scenarios.push_back({.name = text, .not_reached = {{Verdict::pass, {text}}}, .failures = {failure}});
  report.regressions.push_back({.name = text, .checks = {{Check::replay, CheckStatus::inconclusive, 1, text}}});
  report.mutants.mutants.push_back({.name = text, .description = text, .by = text});
  report.fuzz.operations[text] = 1;
  report.transitions.push_back({text, "dead", 1});
  report.changes = Changes{text, {text}, {text}, {text}, {text}};
  report.errors = {text};
  return report;
}

}  // namespace twinrun::reports
