#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <system_error>

#include <twinrun/application/failing_scenario.hpp>
#include <twinrun/checks/check.hpp>
#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/oracle/shrink.hpp>
#include <twinrun/storage/failure_files.hpp>
#include <twinrun/storage/files.hpp>

namespace twinrun::application {
namespace {

/// With the line that lets the file stand in a corpus, where a legal deadlock would otherwise be a failure.
std::string with_expectation(const oracle::Scenario& scenario) {
  if (scenario.source.contains("\nexpect ")) return scenario.source;
  const oracle::Limits budget{.states = checks::CheckOptions().oracle_states};
  std::set<std::string_view> verdicts;
  for (const trace::Outcome& outcome : oracle::outcomes(scenario, {.limits = budget}).allowed) {
    if (outcome.verdict != Verdict::pass) verdicts.insert(to_string(outcome.verdict));
  }
  return verdicts.empty() ? scenario.source
                          : fmt::format("{}\nexpect {}\n", scenario.source, fmt::join(verdicts, ", "));
}

}  // namespace

oracle::Scenario shrink_failing(const oracle::Scenario& original, reports::Failure& failure, const ScenarioTest& test) {
  oracle::Scenario smallest = original;
  oracle::shrink(original, [&](const oracle::Scenario& candidate) {
    std::optional<reports::Failure> found = test(candidate);
    if (!found || found->verdict != failure.verdict || found->rule != failure.rule) return false;
    smallest = candidate;
    failure = std::move(*found);
    return true;
  });
  failure.searched.statements_before_shrinking = oracle::count_statements(original);
  return smallest;
}

std::filesystem::path keep_scenario(const oracle::Scenario& scenario, const std::string& name,
                                    reports::Failure& failure, const Context& context,
                                    std::vector<std::string>& errors) {
  std::filesystem::path path = storage::path_for(context.replay_folder, name, ".twin");
  failure.scenario = name;
  failure.source = scenario.source;
  try {
    storage::write_file(path, with_expectation(scenario));
    failure.replay_file = path;
  } catch (const std::system_error& error) {
    errors.emplace_back(error.what());
  }
  return path;
}

}  // namespace twinrun::application
