#include <twinrun/application/errors.hpp>
#include <twinrun/application/helper.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int mutants_command(const Arguments& arguments, Console& console) {
  const application::Context context = context_of(arguments);
  const std::vector<std::string> known = application::catalogue(context).mutants;
  for (const std::string& name : arguments.words) application::require_among(known, name, "mutant");
  const application::Campaign campaign =
      run_all(application::mutant_pieces(arguments.words.empty() ? known : arguments.words, arguments.seed.value_or(0),
                                         /*shrinks=*/true, context),
              context, console);
  console.show(campaign.report.mutants);
  return conclude(campaign, console);
}

}  // namespace twinrun::cli
