#pragma once

#include <exception>

#include <twinrun/config.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/seam/run.hpp>
#include <twinrun/seam/settings.hpp>

namespace twinrun::harness {

/// Runs `body` once as the first task. Its failure, a deadlock and the step limit are verdicts, not exceptions.
detail::Ending execute(Runtime runtime, const detail::Settings& settings, detail::FunctionRef<void()> body);

}  // namespace twinrun::harness
