#pragma once

#include <chrono>
#include <type_traits>
#include <utility>

#include <twinrun/detail/duration.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/returned.hpp>
#include <twinrun/location.hpp>

namespace twinrun {

namespace detail {
void run_shielded(FunctionRef<void()> body);
/// Returns whether the deadline passed and nothing outside is cancelled.
bool run_with_deadline(std::chrono::nanoseconds duration, FunctionRef<void()> body, Location where);
}  // namespace detail

/// Whether a cancellation point would give `cancelled` here.
[[nodiscard]] bool cancelled(Location where = {});

/// Runs `body` with the cancellation of everything around it hidden.
template <class F>
std::invoke_result_t<F> shield(F body) {
  detail::Returned<std::invoke_result_t<F>> result;
  detail::run_shielded([&] { result.capture(std::move(body)); });
  return result.take();
}

/// Runs `body`, and cancels it after `duration`. A `cancelled` that this deadline caused becomes `timed_out`; any other
/// result is kept.
template <class Rep, class Period, class F>
[[nodiscard]] std::invoke_result_t<F> timeout(std::chrono::duration<Rep, Period> duration, F body,
                                              Location where = {}) {
  static_assert(detail::can_be_cancelled<std::invoke_result_t<F>>, "a timeout's body returns a Result or an IoResult");
  detail::Returned<std::invoke_result_t<F>> returned;
  const bool expired =
      detail::run_with_deadline(detail::saturate(duration), [&] { returned.capture(std::move(body)); }, where);
  auto& result = returned.peek();
  if (expired && !result && result.error() == Error::cancelled) result.error() = Error::timed_out;
  return returned.take();
}

}  // namespace twinrun
