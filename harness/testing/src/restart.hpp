// A run that hangs cannot be unwound, so its process is lost. The program starts again for the tests that remain, and
// there the same search gives that hang at once. So the framework's own summary, files and exit status have it.
#pragma once

#include <optional>

#include <twinrun/reports/cases.hpp>
#include <twinrun/testing.hpp>

namespace twinrun::detail {

/// Returns if there is no test to come back to, or the program cannot be started.
void restart_after(const reports::CaseResult& hang, const TestBody& body);

/// If this search is what an earlier start of the program hung in.
std::optional<reports::CaseResult> earlier_hang(const TestBody& body);

}  // namespace twinrun::detail
