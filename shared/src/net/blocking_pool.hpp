#pragma once

#include <functional>

#include "io_call.hpp"

namespace twinrun::detail::io {

/// Runs `work` on one of the run's threads for blocking calls, and rethrows what it throws. Returns false if the wait
/// was cancelled; work that has not begun by then never will. Throws std::system_error if no thread can be had.
bool run_on_pool(IoCall& call, std::function<void()> work);

}  // namespace twinrun::detail::io
