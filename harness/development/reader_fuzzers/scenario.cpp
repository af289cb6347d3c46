// Reads a scenario, prints it, reads that again, and has the oracle look at it briefly.
#include <twinrun/oracle/check.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/oracle/outcomes.hpp>

#include "target.hpp"

void twinrun::fuzzers::try_input(std::string_view input) {
  oracle::Scenario scenario;
  try {
    scenario = oracle::parse(input);
  } catch (const oracle::ScenarioError&) {
    return;
  } catch (const oracle::LimitExceeded&) {
    return;
  }
  require(oracle::parse(oracle::print(scenario)) == scenario, "a printed scenario reads back as the same");

  const oracle::Limits limits{.depth = 20, .tasks = 20, .idle_steps = 200, .output = 1'000, .states = 30};
  try {
    const oracle::Checker checker(scenario, limits);
    for (const auto& [outcome, events] : oracle::outcomes(scenario, {.limits = limits, .witnesses = true}).witnesses) {
      require(!checker.check({.outcome = outcome, .events = events}).rejection, "the oracle accepts its own traces");
    }
  } catch (const oracle::LimitExceeded&) {
    return;
  }
}
