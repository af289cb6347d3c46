// Reports for other programs to show. A user's text stays text in each.
#pragma once

#include <string>

#include <twinrun/reports/report.hpp>

namespace twinrun::reports {

/// A suite for each stage. A gate that is incomplete, inconclusive or empty has an error in it.
std::string to_junit(const Report& report);

/// A summary short enough for a pull request.
std::string to_markdown(const Report& report);

/// One page that loads nothing else.
std::string to_html(const Report& report);
/// A failure's part of that page, with its own styles, to stand alone or inside another page such as a notebook.
std::string to_html(const Failure& failure);
/// Only its swim lanes.
std::string to_svg(const Failure& failure);

/// Chrome's trace format, which Perfetto opens: a track for each task, and arrows for spawns and wake-ups. Time counts
/// lines of the trace, at one a millisecond.
std::string to_perfetto(const trace::Execution& execution);

}  // namespace twinrun::reports
