#pragma once

#include <twinrun/checks/hooks.hpp>

namespace twinrun::application {

/// Makes what a long run has freed go back to the system before the next. `hooks` must have a `before_execution`, and
/// no `after_execution`. It changes the allocator's settings for good, so it is only for a worker.
checks::Hooks returning_memory(checks::Hooks hooks);

}  // namespace twinrun::application
