#include <twinrun/gate/errors.hpp>
#include <twinrun/gate/helper.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int mutants_command(const Arguments& arguments, Console& console) {
  const gate::Context context = context_of(arguments);
  const std::vector<std::string> known = gate::catalogue(context).mutants;
  for (const std::string& name : arguments.words) gate::require_among(known, name, "mutant");
  const gate::Campaign campaign = run_all(
      gate::mutant_pieces(arguments.words.empty() ? known : arguments.words, arguments.seed.value_or(0), context),
      context, console);
  console.show(campaign.report.mutants);
  return conclude(campaign, console);
}

}  // namespace twinrun::cli
