#pragma once

#include <twinrun/reports/report.hpp>

namespace twinrun::gate {

/// A shard or an unfinished gate has not seen everything, so for those nothing counts as vanished.
reports::Changes changes_since(const reports::Report& baseline, const reports::Report& report);

}  // namespace twinrun::gate
