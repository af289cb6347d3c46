#pragma once

#include <string>
#include <vector>

#include <twinrun/application/context.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/reports/failure.hpp>

namespace twinrun::application {

/// Saves the replay of a check's failure, if it has steps, and cuts a very long trace down to its end. A replay that
/// cannot be written goes to `errors`, since the failure must be reported all the same.
void keep_failure(reports::Failure& failure, const oracle::Scenario& scenario, const std::string& name,
                  const Context& context, std::vector<std::string>& errors);

}  // namespace twinrun::application
