#include <twinrun/gate/scenarios.hpp>
#include <twinrun/oracle/language.hpp>

#include "commands.hpp"

namespace twinrun::cli {

int outcomes_command(const Arguments& arguments, Console& console) {
  const oracle::Scenario scenario = oracle::load(arguments.file, arguments.limits);
  const reports::OutcomesResult result = gate::outcomes_of(scenario, arguments.limits);
  console.show(result);
  return result.complete ? all_held : inconclusive;
}

}  // namespace twinrun::cli
