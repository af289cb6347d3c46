// Calls that block their thread. They run outside any task, so of this API they may use a Waker and nothing else.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <twinrun/detail/returned.hpp>
#include <twinrun/error.hpp>
#include <twinrun/location.hpp>

namespace twinrun {

namespace detail {
/// Returns false if the wait was cancelled, which needs `abandonable`.
bool run_blocking(std::function<void()> work, bool abandonable, Location where);
}  // namespace detail

/// Runs `work` on a thread of its own, and gives its value or rethrows its exception. It always waits for the end, so
/// `work` may refer to the caller's locals. It is no cancellation point.
template <class F>
std::invoke_result_t<F> blocking(F work, Location where = {}) {
  detail::Returned<std::invoke_result_t<F>> result;
  detail::run_blocking([&] { result.capture(std::move(work)); }, false, where);
  return result.take();
}

/// The same, but a cancellation ends the wait at once. Work that has begun then goes on alone, so it must own all that
/// it uses. Its result is dropped, and `run` waits for it.
template <class F>
[[nodiscard]] Result<std::invoke_result_t<F>> blocking_cancellable(F work, Location where = {}) {
  using T = std::invoke_result_t<F>;
  struct State {
    F work;
    detail::Returned<T> result{};
  };
  const auto state = std::make_shared<State>(State{std::move(work)});
  if (!detail::run_blocking([state] { state->result.capture(std::move(state->work)); }, true, where)) {
    return Result<T>(std::unexpect, Error::cancelled);
  }
  return detail::succeed_with<Result<T>>([&] { return state->result.take(); });
}

}  // namespace twinrun
