// Failures that end as a shrunk replay in the output folder.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <twinrun/application/context.hpp>
#include <twinrun/explore/explore.hpp>

namespace twinrun::application {

struct ScenarioHunt {
  std::string name;
  std::string strategy = "auto";
  std::uint64_t runs = 0;
  std::uint64_t seed = 0;
  /// Called in this process or in a worker, and never in two at once.
  std::function<void(double share_done, const std::string& doing)> on_progress;
  /// Optional. It is an `exploring::Property`, and the hunt then has one worker at a time.
  std::function<std::optional<std::string>(const trace::Execution&, bool shrinking, workers::Heartbeat&)> property{};
};

/// Hunts in workers, and saves what it finds as NAME.replay.json, with NAME.smaller.twin if less of the scenario fails
/// alike. What cannot be saved is returned all the same, with a `save_error`. Throws as `isolated` does.
reports::ExploreResult explore_and_save(const oracle::Scenario& scenario, const ScenarioHunt& hunt, Context context);

/// Saves the oracle's explanation of a free run that failed. Nothing if there is none, or a runtime does not repeat it.
std::optional<reports::Failure> save_free_run(const oracle::Scenario& scenario, const trace::Execution& explained,
                                              const std::string& name, const Context& context,
                                              workers::Heartbeat& heartbeat);

}  // namespace twinrun::application
