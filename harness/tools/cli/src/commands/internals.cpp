#include <fmt/format.h>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/helper.hpp>
#include <twinrun/application/paths.hpp>
#include <twinrun/oracle/language.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int internals_command(const Arguments& arguments, Console& console) {
  const application::Context context = context_of(arguments);
  const std::vector<std::string> cases = application::catalogue(context).cases;
  std::vector<application::Piece> pieces;
  for (const std::string& word : arguments.words.empty() ? cases : arguments.words) {
    const bool is_file = application::has_suffix(word, ".twin");
    if (is_file) {
      oracle::load(word);  // A mistake in it stops the command before any work is done.
    } else {
      application::require_among(cases, word, "case");
    }
    const application::InternalsRequest request{is_file ? std::filesystem::absolute(word).string() : word,
                                                arguments.seed.value_or(0),
                                                arguments.runs.value_or(1'000),
                                                arguments.preemptions,
                                                "",
                                                arguments.replay};
    // So does a replay that does not fit.
    if (workers::Heartbeat unwatched; !request.replay.empty()) application::run_internals(request, context, unwatched);
    pieces.push_back(application::internals_piece(is_file ? application::name_of(word) : word, request, context));
  }
  const application::Campaign campaign = run_all(std::move(pieces), context, console);
  const reports::Report& report = campaign.report;
  if (console.uses_json()) {
    console.write(fmt::format("{{\"ok\":{},\"internals\":{},\"transitions\":{}}}\n", exit_status_of(report) == all_held,
                              reports::to_json(report.internals), reports::to_json(report.transitions)));
  } else {
    console.show(report.internals);
  }
  return conclude(campaign, console);
}

}  // namespace twinrun::cli
