#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/returned.hpp>
#include <twinrun/location.hpp>
#include <twinrun/send.hpp>
#include <twinrun/task.hpp>

namespace twinrun {

class Scope;

namespace detail {

struct ScopeState;

struct JobLayout {
  std::size_t size;
  std::size_t alignment;
  FunctionRef<Job*(void* storage)> construct;
};

TaskRecord& spawn_job(ScopeState& scope, const TaskOptions* options, const JobLayout& layout, Location where);
void keep_in_scope(ScopeState& scope, std::shared_ptr<void> object);
/// Returns whether a cancellation from outside interrupted a child.
bool run_scope(FunctionRef<void(Scope&)> body, Location where);

template <class F, class... Args>
class BoundJob final : public JobWithResult<std::invoke_result_t<F, Args...>> {
 public:
  explicit BoundJob(F&& body, Args&&... args) : bound_(std::in_place, std::move(body), std::move(args)...) {}
  // Whoever drops the last handle destroys the result. The base's destructor ends this.
  ~BoundJob() override { change_unwatched(1); }

  void run() override {
    std::apply([this](F& body, Args&... args) { this->result.capture(std::move(body), std::move(args)...); }, *bound_);
  }
  void discard_body() noexcept override { bound_.reset(); }

 private:
  std::optional<std::tuple<F, Args...>> bound_;
};

template <class F>
concept NotOptions = !std::is_same_v<F, TaskOptions>;

}  // namespace detail

/// Owns tasks. It ends only after they all have, and the first to fail cancels the rest.
class Scope {
  template <class F, class... Args>
  using TaskOf = Task<std::invoke_result_t<F, Args...>>;

 public:
  explicit Scope(detail::ScopeState& state) : state_(state) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // `spawn([options,] body, args...)` starts a task. Dropping the Task is fine. It throws std::system_error if the
  // system has no room for another. No default argument can follow a pack, hence one overload for each short arity.
  template <detail::NotOptions F>
  TaskOf<F> spawn(F body, Location where = {}) {
    return start(nullptr, where, body);
  }
  template <detail::NotOptions F, class A>
  TaskOf<F, A> spawn(F body, A a, Location where = {}) {
    return start(nullptr, where, body, a);
  }
  template <detail::NotOptions F, class A, class B>
  TaskOf<F, A, B> spawn(F body, A a, B b, Location where = {}) {
    return start(nullptr, where, body, a, b);
  }
  template <detail::NotOptions F, class A, class B, class C, class... More>
  TaskOf<F, A, B, C, More...> spawn(F body, A a, B b, C c, More... more) {
    return start(nullptr, {"", 0}, body, a, b, c, more...);
  }
  template <class F>
  TaskOf<F> spawn(const TaskOptions& options, F body, Location where = {}) {
    return start(&options, where, body);
  }
  template <class F, class A>
  TaskOf<F, A> spawn(const TaskOptions& options, F body, A a, Location where = {}) {
    return start(&options, where, body, a);
  }
  template <class F, class A, class B, class... More>
  TaskOf<F, A, B, More...> spawn(const TaskOptions& options, F body, A a, B b, More... more) {
    return start(&options, {"", 0}, body, a, b, more...);
  }

  /// Makes an object that lives until all the children have ended. The body's own locals die before that.
  template <class T, class... Args>
  T& make(Args&&... args) {
    auto object = std::make_shared<std::remove_const_t<T>>(std::forward<Args>(args)...);
    T& made = *object;
    detail::keep_in_scope(state_, std::move(object));
    return made;
  }

  /// Cancels the body and every child, present and future.
  void cancel(Location where = {});

 private:
  template <class F, class... Args>
  TaskOf<F, Args...> start(const TaskOptions* options, Location where, F& body, Args&... args) {
    static_assert((Send<Args> && ...),
                  "E3010: spawn's arguments must be Send: no raw pointer, mutable view or unguarded sharing");
    using Bound = detail::BoundJob<F, Args...>;
    const auto construct = [&](void* storage) -> detail::Job* {
      const detail::Unwatched in_transit;
      return new (storage) Bound(std::move(body), std::move(args)...);
    };
    return TaskOf<F, Args...>(detail::spawn_job(state_, options, {sizeof(Bound), alignof(Bound), construct}, where));
  }

  detail::ScopeState& state_;
};

/// Runs `body(Scope&)`, waits for its children, and gives its value or rethrows the earliest unreported failure. A
/// Result becomes `cancelled` if a cancellation from outside interrupted a child.
template <class F>
std::invoke_result_t<F, Scope&> scope(F body, Location where = {}) {
  using T = std::invoke_result_t<F, Scope&>;
  detail::Returned<T> result;
  [[maybe_unused]] const bool cut_off =
      detail::run_scope([&](Scope& opened) { result.capture(std::move(body), opened); }, where);
  if constexpr (detail::can_be_cancelled<T>) {
    if (cut_off) return T(std::unexpect, Error::cancelled);
  }
  return result.take();
}

}  // namespace twinrun
