// Results as text for a terminal. Each string ends in a line end, and holds no control character of the user's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/report.hpp>

namespace twinrun::reports {

struct Style {
  bool colour = false;
};

/// The verdict and its source line, the steps, who waits for what or where two traces part, how much was searched, and
/// the command that repeats it. Where the failure has no source text, lines are read from the files that it names.
std::string to_text(const Failure& failure, Style style = {});

std::string to_text(const OutcomesResult& result, Style style = {});
std::string to_text(const ChecksResult& result, Style style = {});
std::string to_text(const ExploreResult& result, Style style = {});
std::string to_text(const ReplayResult& result, Style style = {});
std::string to_text(const FuzzResult& result, Style style = {});
std::string to_text(const std::vector<InternalsResult>& results, Style style = {});
std::string to_text(const MutantsResult& result, Style style = {});
std::string to_text(const ProgramResult& result, Style style = {});
/// The failures, a line for each stage, what changed, and last the verdict.
std::string to_text(const Report& report, Style style = {});

/// `text` as valid UTF-8 on one line, with each control character spelt out as an escape.
std::string printable(std::string_view text);

}  // namespace twinrun::reports
