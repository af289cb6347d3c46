#include <twinrun/oracle/language.hpp>
#include <twinrun/oracle/outcomes.hpp>

#include "commands.hpp"

namespace twinrun::cli {

int outcomes_command(const Arguments& arguments, Console& console) {
  const oracle::Scenario scenario = oracle::load(arguments.file, arguments.limits);
  reports::OutcomesResult result;
  try {
    const oracle::Outcomes found = oracle::outcomes(scenario, {.limits = arguments.limits});
    result = {found.complete, {found.allowed.begin(), found.allowed.end()}, found.gave_up};
  } catch (const oracle::LimitExceeded& limit) {
    result = {.complete = false, .note = limit.what()};
  }
  console.show(result);
  return result.complete ? all_held : inconclusive;
}

}  // namespace twinrun::cli
