#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <twinrun/channel.hpp>
#include <twinrun/detail/duration.hpp>
#include <twinrun/detail/returned.hpp>

namespace twinrun {

/// The arm that a select committed.
struct Selected {
  std::size_t arm;  ///< From 0, in the order given.
  bool closed;      ///< Its channel was closed, so nothing was sent or received.
};

namespace detail {

struct Arm {
  enum class Kind : unsigned char { send, receive, timer, otherwise };
  Kind kind;
  Channel* channel = nullptr;
  void* slot = nullptr;
  std::chrono::nanoseconds delay{};

  template <class T>
  static Arm sending(const Sender<T>& sender, T& value) {
    return {Kind::send, &ChannelAccess::channel_of(sender), std::addressof(value)};
  }
  template <class T>
  static Arm receiving(const Receiver<T>& receiver, std::optional<T>& value) {
    return {Kind::receive, &ChannelAccess::channel_of(receiver), &value};
  }
};

Result<Selected> select_arm(std::span<const Arm> arms, Location where);

template <class T, class F>
struct ReceiveCase {
  Arm arm() { return Arm::receiving(receiver, value); }
  auto finish(bool closed) {
    return then(closed ? Result<T>(std::unexpect, Error::closed) : Result<T>(std::in_place, std::move(*value)));
  }

  const Receiver<T>& receiver;
  F then;
  Location where;
  std::optional<T> value{};
};

/// `Value` is a reference to the caller's rvalue, or a copy of an lvalue.
template <class T, class Value, class F>
struct SendCase {
  Arm arm() { return Arm::sending(sender, value); }
  auto finish(bool closed) { return then(closed ? Result<>(std::unexpect, Error::closed) : Result<>()); }

  const Sender<T>& sender;
  Value value;
  F then;
  Location where;
};

template <class F>
struct PlainCase {
  Arm arm() { return fixed; }
  auto finish(bool) { return then(); }

  Arm fixed;
  F then;
  Location where;
};

template <class R, class Case, class... Rest>
Result<R> finish_case(Selected selected, Case& first, Rest&... rest) {
  if constexpr (sizeof...(Rest) > 0) {
    if (selected.arm > 0) return finish_case<R>({selected.arm - 1, selected.closed}, rest...);
  }
  return succeed_with<Result<R>>([&]() -> R { return first.finish(selected.closed); });
}

}  // namespace detail

/// An arm that receives, and then calls `then(Result<T>)` with the value or `closed`.
template <class T, class F>
detail::ReceiveCase<T, F> on_recv(const Receiver<T>& receiver, F then, Location where = {}) {
  return {receiver, std::move(then), where};
}

/// An arm that sends, and then calls `then(Result<>)`. An rvalue is moved from only if it is sent.
template <class T, class F>
detail::SendCase<T, T&, F> on_send(const Sender<T>& sender, std::type_identity_t<T>&& value, F then,
                                   Location where = {}) {
  return {sender, value, std::move(then), where};
}
template <class T, class F>
detail::SendCase<T, T, F> on_send(const Sender<T>& sender, const std::type_identity_t<T>& value, F then,
                                  Location where = {}) {
  return {sender, value, std::move(then), where};
}

/// An arm that calls `then()` if no other becomes ready within `delay`.
template <class Rep, class Period, class F>
detail::PlainCase<F> after(std::chrono::duration<Rep, Period> delay, F then, Location where = {}) {
  return {{.kind = detail::Arm::Kind::timer, .delay = detail::saturate(delay)}, std::move(then), where};
}

/// An arm that calls `then()` if no other is ready. With it, the select never waits and is no cancellation point.
template <class F>
detail::PlainCase<F> otherwise(F then, Location where = {}) {
  return {{.kind = detail::Arm::Kind::otherwise}, std::move(then), where};
}

/// Commits exactly one of the arms, and gives what its function returns, or `cancelled`.
template <class First, class... Rest>
[[nodiscard]] auto select(First first, Rest... rest)
    -> Result<std::common_type_t<decltype(first.finish(false)), decltype(rest.finish(false))...>> {
  using R = std::common_type_t<decltype(first.finish(false)), decltype(rest.finish(false))...>;
  const std::array arms{first.arm(), rest.arm()...};
  const Result<Selected> selected = detail::select_arm(arms, first.where);
  if (!selected) return Result<R>(std::unexpect, selected.error());
  return detail::finish_case<R>(*selected, first, rest...);
}

/// A select whose arms are known only at run time. The channel ends and the values must outlive `wait`.
class Select {
 public:
  template <class T>
  Select& on_recv(const Receiver<T>& receiver, std::optional<T>& into) {
    return add(detail::Arm::receiving(receiver, into));
  }
  /// `value` is moved from only if it is sent.
  template <class T>
  Select& on_send(const Sender<T>& sender, T& value) {
    return add(detail::Arm::sending(sender, value));
  }
  template <class Rep, class Period>
  Select& after(std::chrono::duration<Rep, Period> delay) {
    return add({.kind = detail::Arm::Kind::timer, .delay = detail::saturate(delay)});
  }
  Select& otherwise() { return add({.kind = detail::Arm::Kind::otherwise}); }

  [[nodiscard]] Result<Selected> wait(Location where = {}) const { return detail::select_arm(arms_, where); }

 private:
  Select& add(const detail::Arm& arm) {
    arms_.push_back(arm);
    return *this;
  }

  std::vector<detail::Arm> arms_;
};

}  // namespace twinrun
