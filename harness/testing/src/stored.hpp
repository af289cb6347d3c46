// All that needs JSON. A twinrun that was built from source without nlohmann_json has without_json/ in place of
// with_json/, and there each of these throws std::invalid_argument with that cause.
#pragma once

#include <string>
#include <string_view>

#include <twinrun/reports/cases.hpp>
#include <twinrun/testing.hpp>

#include "repeating.hpp"

namespace twinrun::detail {

/// From the text of a replay file. Throws std::invalid_argument, which names `file`.
SavedRun saved_run_in(std::string_view text, const std::string& file);

reports::CaseRequest request_in(std::string_view json);
std::string as_json(const reports::CaseList& list);
std::string as_json(const reports::CaseResult& result);

// For a program that is run by hand with TWINRUN_OUT. The reports are those of a gate, and are finished at its exit.
void begin_test_report(const std::string& folder);
/// Saves the failure's files too, and puts the replay's path in it. What cannot be written is said on standard error.
void add_to_test_report(const TestBody& body, reports::CaseResult& result, bool is_last = false);

}  // namespace twinrun::detail
