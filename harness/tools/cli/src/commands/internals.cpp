#include <fmt/format.h>

#include <twinrun/gate/errors.hpp>
#include <twinrun/gate/helper.hpp>
#include <twinrun/oracle/language.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int internals_command(const Arguments& arguments, Console& console) {
  const gate::Context context = context_of(arguments);
  const std::vector<std::string> cases = gate::catalogue(context).cases;
  std::vector<gate::Piece> pieces;
  for (const std::string& word : arguments.words.empty() ? cases : arguments.words) {
    const bool is_file = word.ends_with(".twin");
    if (is_file) {
      oracle::load(word);  // A mistake in it stops the command before any work is done.
    } else {
      gate::require_among(cases, word, "case");
    }
    const gate::InternalsRequest request{is_file ? std::filesystem::absolute(word).string() : word,
                                         arguments.seed.value_or(0), arguments.runs.value_or(1'000),
                                         arguments.preemptions};
    pieces.push_back(gate::internals_piece(is_file ? gate::name_of(word) : word, request, context));
  }
  const gate::Campaign campaign = run_all(std::move(pieces), context, console);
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
