#pragma once

#include <type_traits>
#include <utility>

#include <twinrun/config.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/returned.hpp>
#include <twinrun/platform/same_sanitizer.hpp>

namespace twinrun {

namespace detail {
void run_program(const Config& config, FunctionRef<void()> body);
}

/// Runs `body` as the first task, and gives its value or rethrows its failure. Throws Deadlock if every task is blocked
/// for good.
template <class F>
std::invoke_result_t<F> run(const Config& config, F body) {
  detail::Returned<std::invoke_result_t<F>> result;
  detail::run_program(config, [&] { result.capture(std::move(body)); });
  return result.take();
}

template <class F>
std::invoke_result_t<F> run(F body) {
  return run(Config{}, std::move(body));
}

}  // namespace twinrun
