// What the commands that start workers share.
#pragma once

#include <twinrun/application/campaign.hpp>
#include <twinrun/application/tests.hpp>

#include "arguments.hpp"
#include "console.hpp"

namespace twinrun::cli {

application::Context context_of(const Arguments& arguments);

application::ProgramHunt program_hunt_of(const Arguments& arguments, std::uint64_t default_runs, Console& console);
/// For a command that was given a scenario, though it takes programs too.
void refuse_program_options(const Arguments& arguments);

/// Shows how many of the planned pieces are done.
application::Observer progress_on(Console& console);

application::Campaign run_all(std::vector<application::Piece> pieces, const application::Context& context,
                              Console& console);

/// Does nothing if `path` is empty.
void save_trace(const trace::Execution& execution, const std::filesystem::path& path);

/// For after the results have been shown: names the harness's own errors, and gives the exit status.
int conclude(const application::Campaign& campaign, Console& console);

}  // namespace twinrun::cli
