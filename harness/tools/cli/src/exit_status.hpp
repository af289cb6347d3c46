#pragma once

#include <twinrun/reports/report.hpp>

namespace twinrun::cli {

enum ExitStatus : int { all_held = 0, failure_found = 1, bad_input = 2, inconclusive = 3, harness_failed = 4 };

ExitStatus exit_status_of(Verdict verdict);
ExitStatus exit_status_of(const reports::Report& report);

}  // namespace twinrun::cli
