#include <twinrun/gate/scenarios.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int check_command(const Arguments& arguments, Console& console) {
  const gate::Context context = context_of(arguments);
  const checks::Options options{.first_seed = arguments.seed.value_or(0), .seeds = arguments.seeds.value_or(200)};
  std::vector<gate::Piece> pieces;
  for (const gate::Input& input : gate::find_inputs(arguments.paths)) {
    pieces.push_back(gate::file_piece(input, &reports::Report::scenarios, options, context));
  }
  const gate::Campaign campaign = run_all(std::move(pieces), context, console);
  console.show(reports::ChecksResult{campaign.report.scenarios, campaign.report.finished == campaign.report.planned});
  return conclude(campaign, console);
}

}  // namespace twinrun::cli
