#pragma once

#include <string>
#include <string_view>

#include <twinrun/reports/failure.hpp>

namespace twinrun::reports {

/// An <article> with the schedule beside its source, the wait-for graph or the first difference, and the command.
std::string failure_card(const Failure& failure, std::string_view id);

}  // namespace twinrun::reports
