#pragma once

#include <twinrun/core/live_runs.hpp>

namespace twinrun::detail {

/// Tells the gdb script where the runs are and how their tasks are laid out, so that it needs no debug information.
void publish_layout_for_debugger(const List<LiveRun>& runs);

}  // namespace twinrun::detail
