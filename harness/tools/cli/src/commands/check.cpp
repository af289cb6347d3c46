#include <twinrun/application/scenarios.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int check_command(const Arguments& arguments, Console& console) {
  const application::Context context = context_of(arguments);
  const checks::CheckOptions options{.first_seed = arguments.seed.value_or(0), .seeds = arguments.seeds.value_or(200)};
  std::vector<application::Piece> pieces;
  for (const application::Input& input : application::find_inputs(arguments.paths)) {
    pieces.push_back(application::file_piece(input, &reports::Report::scenarios, options, context));
  }
  const application::Campaign campaign = run_all(std::move(pieces), context, console);
  console.show(reports::ChecksResult{campaign.report.scenarios, campaign.report.finished == campaign.report.planned,
                                     campaign.report.errors});
  return conclude(campaign, console);
}

}  // namespace twinrun::cli
