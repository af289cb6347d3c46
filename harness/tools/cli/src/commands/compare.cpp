#include <unistd.h>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/programs.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int compare_command(const Arguments& arguments, Console& console) {
  std::vector<std::string> words = arguments.words;
  if (!std::filesystem::is_regular_file(words.front()) || access(words.front().c_str(), X_OK) != 0) {
    throw application::InputError(words.front() + " is not the path of a program");
  }
  const std::filesystem::path program = std::filesystem::absolute(words.front());
  words.front() = program;
  const application::Context context = context_of(arguments);
  const application::Campaign campaign =
      run_all({application::program_piece(program.filename(), words, arguments.seed.value_or(0),
                                          arguments.seeds.value_or(0), context)},
              context, console);
  for (const reports::ProgramResult& result : campaign.report.programs) console.show(result);
  return conclude(campaign, console);
}

}  // namespace twinrun::cli
