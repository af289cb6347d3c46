// Scenario files and saved replays as pieces of work.
#pragma once

#include <twinrun/application/campaign.hpp>
#include <twinrun/application/inputs.hpp>
#include <twinrun/checks/check.hpp>

namespace twinrun::application {

/// Which of a report's lists a result goes to.
using ResultList = std::vector<reports::ScenarioResult> reports::Report::*;

/// Reads the file at once, so that a mistake in it stops a command before any work is done. Throws what `oracle::load`
/// does, or InputError.
Piece file_piece(const Input& input, ResultList list, checks::CheckOptions options, const Context& context);

/// Any limit that is reached makes the list incomplete.
reports::OutcomesResult outcomes_of(const oracle::Scenario& scenario, const oracle::Limits& limits);

/// Hooks that tell the watchdog of each execution.
checks::Hooks hooks_for(workers::Heartbeat& heartbeat);

/// The `twinrun run` that a crashed or hung worker was in the middle of. Empty unless a plain seed drove it.
std::vector<std::string> seeded_run_command(const reports::Failure& failure, const std::filesystem::path& file,
                                            const Context& context);

}  // namespace twinrun::application
