#pragma once

#include <string>
#include <string_view>

#include <twinrun/reports/failure.hpp>

#include "paths.hpp"

namespace twinrun::reports {

enum class CardSize : bool { brief, full };

/// An <article> with the failure's name, its files and its command. A full one also has the schedule beside its source,
/// and the wait-for graph or the first difference.
std::string failure_card(const Failure& failure, std::string_view id, const FailureFiles& files, CardSize size);

}  // namespace twinrun::reports
