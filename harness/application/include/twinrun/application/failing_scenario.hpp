// Making a scenario on which a runtime fails smaller, and saving it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/application/context.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/reports/failure.hpp>

namespace twinrun::application {

/// Gives a scenario's first failure.
using ScenarioTest = std::function<std::optional<reports::Failure>(const oracle::Scenario&)>;

/// The smallest scenario that was found to fail `test` with the same verdict and rule. `failure` becomes that of the
/// smallest, since one from a free run may not come again.
oracle::Scenario shrink_failing(const oracle::Scenario& original, reports::Failure& failure, const ScenarioTest& test);

/// Writes NAME.twin, makes the failure point to it, and gives its path. If it cannot be written, that goes to `errors`.
std::filesystem::path keep_scenario(const oracle::Scenario& scenario, const std::string& name,
                                    reports::Failure& failure, const Context& context,
                                    std::vector<std::string>& errors);

}  // namespace twinrun::application
