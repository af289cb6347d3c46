#pragma once

#include <twinrun/core/run.hpp>

namespace twinrun::p2 {

/// Runs `body` as the first task, with a coroutine for each task, in free or in seeded mode.
detail::Ending execute(const detail::Settings& settings, detail::FunctionRef<void()> body);

}  // namespace twinrun::p2
