#pragma once

#include <exception>

#include <twinrun/config.hpp>
#include <twinrun/core/run.hpp>
#include <twinrun/core/settings.hpp>
#include <twinrun/detail/function_ref.hpp>

namespace twinrun::launch {

/// Runs `body` once as the first task. Its failure, a deadlock and the step limit are verdicts, not exceptions.
detail::Ending execute(Runtime runtime, const detail::Settings& settings, detail::FunctionRef<void()> body);

/// If it is set, seeded runs go through it. The library of an instrumented program sets it before `main`.
extern detail::Ending (*instrumentation)(const detail::RuntimeEntry&, const detail::Settings&,
                                         detail::FunctionRef<void()>);

}  // namespace twinrun::launch
