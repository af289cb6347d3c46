// Failures that end as a shrunk replay in the output folder.
#pragma once

#include <optional>
#include <string>

#include <twinrun/application/context.hpp>
#include <twinrun/explore/explore.hpp>

namespace twinrun::application {

/// Hunts, and saves what it finds as NAME.replay.json, with NAME.smaller.twin if less of the scenario fails alike.
/// What cannot be saved is returned all the same, with a `save_error`.
reports::ExploreResult explore_and_save(const oracle::Scenario& scenario, const exploring::ExploreOptions& options,
                                        const std::string& name, const Context& context);

/// Saves the oracle's explanation of a free run that failed. Nothing if there is none, or a runtime does not repeat it.
std::optional<reports::Failure> save_free_run(const oracle::Scenario& scenario, const trace::Execution& explained,
                                              const std::string& name, const Context& context,
                                              workers::Heartbeat& heartbeat);

}  // namespace twinrun::application
