#pragma once

#include <exception>

#include <twinrun/config.hpp>
#include <twinrun/core/run.hpp>
#include <twinrun/core/settings.hpp>
#include <twinrun/detail/function_ref.hpp>

namespace twinrun::launch {

/// Runs `body` once as the first task. Its failure, a deadlock and the step limit are verdicts, not exceptions.
detail::Ending execute(Runtime runtime, const detail::Settings& settings, detail::FunctionRef<void()> body);

}  // namespace twinrun::launch
