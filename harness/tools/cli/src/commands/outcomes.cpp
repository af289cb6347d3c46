#include <twinrun/application/errors.hpp>
#include <twinrun/application/scenarios.hpp>
#include <twinrun/application/tests.hpp>
#include <twinrun/oracle/language.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {
namespace {

constexpr std::uint64_t default_listing_runs = 100'000;

reports::OutcomesResult list_outcomes(const Arguments& arguments, Console& console) {
  if (application::is_executable(arguments.file)) {
    return application::outcomes_of_program(program_hunt_of(arguments, default_listing_runs, console),
                                            context_of(arguments));
  }
  refuse_program_options(arguments);
  if (arguments.runs || arguments.seed)
    throw application::InputError("--runs and --seed are for a program, not a scenario");
  return application::outcomes_of(oracle::load(arguments.file, arguments.limits), arguments.limits);
}

}  // namespace

int outcomes_command(const Arguments& arguments, Console& console) {
  const reports::OutcomesResult result = list_outcomes(arguments, console);
  console.show(result);
  return result.complete ? all_held : inconclusive;
}

}  // namespace twinrun::cli
