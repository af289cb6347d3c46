// The result types as JSON, which is how they pass between processes.
#pragma once

#include <expected>
#include <string>
#include <string_view>

#include <twinrun/reports/report.hpp>

namespace twinrun::reports {

// `Result` is trace::Execution, Failure, Transitions, one of the *Result types other than CheckResult, or
// std::vector<InternalsResult>.

/// One line. Bytes that are not UTF-8 become U+FFFD.
template <class Result>
std::string to_json(const Result& result);
template <class Result>
std::expected<Result, std::string> from_json(std::string_view text);

/// The same in binary, which keeps every byte. For a pipe between two processes of one release.
template <class Result>
std::string pack(const Result& result);
template <class Result>
std::expected<Result, std::string> unpack(std::string_view bytes);

}  // namespace twinrun::reports
