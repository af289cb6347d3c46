// An effect is a value of any type. Its member type `Answer`, if it has one, is what `perform` gives.
#pragma once

#include <chrono>
#include <type_traits>
#include <utility>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/returned.hpp>
#include <twinrun/scheduling.hpp>
#include <twinrun/suspension.hpp>
#include <twinrun/task.hpp>
#include <twinrun/time.hpp>

namespace twinrun {

/// What explicit calls of `yield`, `sleep`, `suspend` and `roam` perform, where a handler is installed.
namespace effects {
struct Yield {};
struct Sleep {
  using Answer = Result<>;
  std::chrono::nanoseconds duration;
};
struct Suspend {};
struct Roam {
  unsigned domain;
};
}  // namespace effects

namespace detail {

template <class E>
struct AnswerOf {
  using type = void;
};
template <class E>
  requires requires { typename E::Answer; }
struct AnswerOf<E> {
  using type = typename E::Answer;
};

template <class E>
struct Request {
  static constexpr char type_key = 0;  ///< Its address stands for `E`.
  E& effect;
  Returned<typename AnswerOf<E>::type> answer{};
};

using Handler = FunctionRef<void(void* request)>;
void run_handled(const void* type_key, Handler handler, FunctionRef<void()> body);
void run_served(const TaskOptions& server, const void* type_key, Handler handler, FunctionRef<void()> body,
                Location where);
/// Returns false if nothing handles that type.
bool offer_to_handler(const void* type_key, void* request);

template <class E, class H>
auto erase_handler(H& handler) {
  return [&handler](void* erased) {
    auto& request = *static_cast<Request<E>*>(erased);
    request.answer.capture([&]() -> typename AnswerOf<E>::type { return handler(request.effect); });
  };
}

}  // namespace detail

/// Runs the nearest handler of `E` and gives its answer. Inside a handler, that is the next one outward. With no
/// handler it panics.
template <class E>
typename detail::AnswerOf<E>::type perform(E effect) {
  detail::Request<E> request{effect};
  if (!detail::offer_to_handler(&detail::Request<E>::type_key, &request)) throw Panic("nothing handles this effect");
  return request.answer.take();
}

// Beyond the outermost handler of a built-in effect is the runtime.
inline void perform(effects::Yield, Location where = {}) { yield(where); }
[[nodiscard]] inline Result<> perform(effects::Sleep effect, Location where = {}) {
  return sleep(effect.duration, where);
}
inline void perform(effects::Suspend, Location where = {}) { suspend(where); }
inline void perform(effects::Roam effect, Location where = {}) { roam(effect.domain, where); }

/// Runs `body` with `handler(E&)` installed, also for the tasks of scopes opened inside. The handler runs in the task
/// that performs, so several may be in it at once.
template <class E, class H, class F>
std::invoke_result_t<F> handle(H handler, F body) {
  detail::Returned<std::invoke_result_t<F>> result;
  detail::run_handled(&detail::Request<E>::type_key, detail::erase_handler<E>(handler),
                      [&] { result.capture(std::move(body)); });
  return result.take();
}

/// Like `handle`, but the handler runs in a task of its own, one request at a time. Its answer or its exception goes
/// back to the performer.
template <class E, class H, class F>
std::invoke_result_t<F> serve(const TaskOptions& server, H handler, F body, Location where = {}) {
  detail::Returned<std::invoke_result_t<F>> result;
  detail::run_served(
      server, &detail::Request<E>::type_key, detail::erase_handler<E>(handler),
      [&] { result.capture(std::move(body)); }, where);
  return result.take();
}

template <class E, class H, class F>
  requires std::is_invocable_v<F>
std::invoke_result_t<F> serve(H handler, F body, Location where = {}) {
  return serve<E>(TaskOptions{.name = "server"}, std::move(handler), std::move(body), where);
}

}  // namespace twinrun
