// Results as text for a terminal. Each string ends in a line end, and holds no control character of the user's.
#pragma once

#include <string>

#include <twinrun/reports/report.hpp>

namespace twinrun::reports {

struct Style {
  bool colour = false;
};

/// The verdict and its source line, the steps, who waits for what or where two traces part, how much was searched, and
/// the command that repeats it. Where the failure has no source text, lines are read from the files that it names.
std::string to_text(const Failure& failure, Style style = {});

}  // namespace twinrun::reports
