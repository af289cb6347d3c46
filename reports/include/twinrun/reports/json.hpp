// The result types as JSON, which is how they pass between processes.
#pragma once

#include <expected>
#include <string>
#include <string_view>

#include <twinrun/reports/candidate.hpp>
#include <twinrun/reports/report.hpp>

namespace twinrun::reports {

// `Result` is trace::Execution, Failure, Transitions, one of the *Result types other than CheckResult,
// std::vector<InternalsResult>, CaseRequest, CaseList, one of the Candidate* types, or Report.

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

/// The text of report.json: the report with its format's version and a checksum.
std::string write_report(const Report& report);
/// The error says whether the file is cut off, edited, from a later release, or no report at all.
std::expected<Report, std::string> read_report(std::string_view text);

/// A JSON string, with its quotes.
std::string json_quote(std::string_view text);

}  // namespace twinrun::reports
