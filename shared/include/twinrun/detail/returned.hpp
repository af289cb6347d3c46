#pragma once

#include <expected>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <twinrun/error.hpp>

namespace twinrun::detail {

/// Carries what a callable returned, be it a value, a reference or nothing, out of compiled code.
template <class T>
class Returned {
 public:
  template <class F, class... Args>
  void capture(F&& callable, Args&&... args) {
    value_.emplace(std::invoke(std::forward<F>(callable), std::forward<Args>(args)...));
  }
  T& peek() { return *value_; }
  T take() { return std::move(*value_); }

 private:
  std::optional<T> value_;
};

template <class T>
class Returned<T&> {
 public:
  template <class F, class... Args>
  void capture(F&& callable, Args&&... args) {
    value_ = std::addressof(std::invoke(std::forward<F>(callable), std::forward<Args>(args)...));
  }
  T& peek() { return *value_; }
  T& take() { return *value_; }

 private:
  T* value_ = nullptr;
};

template <>
class Returned<void> {
 public:
  template <class F, class... Args>
  void capture(F&& callable, Args&&... args) {
    std::invoke(std::forward<F>(callable), std::forward<Args>(args)...);
  }
  void peek() {}
  void take() {}
};

/// Calls `callable` and gives what it returns as the value of an `Expected`.
template <class Expected, class F, class... Args>
Expected succeed_with(F&& callable, Args&&... args) {
  if constexpr (std::is_void_v<typename Expected::value_type>) {
    std::invoke(std::forward<F>(callable), std::forward<Args>(args)...);
    return Expected();
  } else {
    return Expected(std::in_place, std::invoke(std::forward<F>(callable), std::forward<Args>(args)...));
  }
}

template <class T>
inline constexpr bool can_be_cancelled = false;

/// True of a Result, an IoResult, and any other std::expected whose error can be one of ours.
template <class T, class E>
inline constexpr bool can_be_cancelled<std::expected<T, E>> =
    std::is_convertible_v<Error, E> && requires(E error) { error == Error::cancelled; };

}  // namespace twinrun::detail
