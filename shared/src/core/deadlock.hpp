#pragma once

#include <twinrun/core/run.hpp>

namespace twinrun::detail {

/// Fills in who waits for what, with their labels. Nothing in the run may be moving.
void record_waits(Run& run, trace::Execution& execution);

}  // namespace twinrun::detail
