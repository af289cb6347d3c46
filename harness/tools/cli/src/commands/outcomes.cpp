#include <twinrun/application/scenarios.hpp>
#include <twinrun/oracle/language.hpp>

#include "commands.hpp"

namespace twinrun::cli {

int outcomes_command(const Arguments& arguments, Console& console) {
  const oracle::Scenario scenario = oracle::load(arguments.file, arguments.limits);
  const reports::OutcomesResult result = application::outcomes_of(scenario, arguments.limits);
  console.show(result);
  return result.complete ? all_held : inconclusive;
}

}  // namespace twinrun::cli
