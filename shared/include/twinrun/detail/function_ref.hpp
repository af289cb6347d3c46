#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <twinrun/platform/errno.hpp>

namespace twinrun::detail {

template <class Signature>
class FunctionRef;

/// A borrowed callable, which lets the templates of the API be thin shells around compiled code.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
 public:
  FunctionRef() = default;

  template <class F>
    requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef>)
  FunctionRef(F&& callable) noexcept  // NOLINT(bugprone-forwarding-reference-overload): the constraint excludes copies
      : target_(const_cast<void*>(static_cast<const void*>(std::addressof(callable)))),
        call_([](void* target, Args... args) -> R {
          return (*static_cast<std::remove_reference_t<F>*>(target))(std::forward<Args>(args)...);
        }) {}

  R operator()(Args... args) const { return call_(target_, std::forward<Args>(args)...); }
  explicit operator bool() const { return call_ != nullptr; }

 private:
  void* target_ = nullptr;
  R (*call_)(void*, Args...) = nullptr;
};

}  // namespace twinrun::detail
