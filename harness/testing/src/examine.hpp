// The steps from a body to a finding, which `explore` and a framework's tests share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/reports/cases.hpp>
#include <twinrun/testing.hpp>

#include "trial.hpp"

namespace twinrun::detail {

reports::CaseResult refusal(std::string why);

search::TokenHeader conditions_of(const Search& search, const TestBody& body);

/// Replays if TWINRUN_REPLAY is meant for this body, and otherwise hunts, first near the `kept` schedules.
/// With a `leg`, it makes only that part of the search.
reports::CaseResult search_subject(const Search& search, Compare compare, const Subject& subject,
                                   std::vector<search::Schedule> kept = {}, std::optional<std::uint64_t> leg = {});

Finding finding_of(reports::CaseResult result, const TestBody& body);

/// Prints the hang, and goes on with the other tests in a new process if it can.
[[noreturn]] void end_after_hang(const reports::CaseResult& hang, const TestBody& body);

}  // namespace twinrun::detail
