#pragma once

#include <filesystem>
#include <string>

#include <twinrun/checks/check.hpp>
#include <twinrun/oracle/language.hpp>

namespace twinrun::checks {

inline const std::filesystem::path corpus = std::filesystem::path(TWINRUN_SOURCE_DIR) / "corpus";

inline oracle::Scenario semantics_case(const std::string& name) {
  return oracle::load(corpus / "semantics" / (name + ".twin"));
}

inline const CheckOptions no_checks{.seeds = 0, .free_runs = 0, .exhaustive_steps = 0, .expectations = false};

inline reports::CheckStatus status_of(const reports::ScenarioResult& result, reports::Check check) {
  return result.find(check)->status;
}

/// For a test's message.
inline std::string findings_of(const reports::ScenarioResult& result) {
  std::string text = result.name + "\n";
  for (const reports::CheckResult& check : result.checks) {
    if (!check.note.empty()) text += check.note + "\n";
  }
  for (const reports::Failure& failure : result.failures) {
    text.append(to_string(failure.check)).append(": " + failure.message + "\n" + failure.source);
    text += trace::to_string(failure.execution.events);
    for (const std::string& line : failure.history) text += line + "\n";
  }
  return text;
}

}  // namespace twinrun::checks
