#pragma once

#include <twinrun/core/run.hpp>

namespace twinrun::p1 {

/// Runs `body` as the first task, with an OS thread for each task, in free or in seeded mode.
detail::Ending execute(const detail::Settings& settings, detail::FunctionRef<void()> body);

}  // namespace twinrun::p1
