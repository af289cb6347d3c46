// Which values may pass from one task to another. The rule is to refuse what can be seen to share unguarded data.
// Templates cannot see private fields or captures, so those pass here and `twinrun lint` judges them.
#pragma once

#include <functional>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include <twinrun/detail/fields.hpp>
#include <twinrun/platform/errno.hpp>

namespace twinrun {

/// Specialise as std::true_type to vouch that a `T` may move to another task, whatever its fields are.
template <class T>
struct TrustedSend : std::false_type {};

/// Specialise as std::true_type to vouch that several tasks may use one `T` at once. Such a type is Send too.
template <class T>
struct TrustedShared : std::false_type {};

/// Specialise as std::true_type for a type that must stay with the task that made it.
template <class T>
struct NeverSend : std::false_type {};

template <class T>
class Sender;
template <class T>
class Receiver;
template <class T>
class Task;
template <class T, class Lock, bool Reads>
class Guard;
template <class T>
class TaskLocal;
class TaskHandle;
class Waker;

// Locks, atomics and the like need no entry: they cannot be moved, which `Rules::shareable` takes as the sign of a
// guard.
template <class T>
struct TrustedShared<Sender<T>> : std::true_type {};
template <class T>
struct TrustedShared<Receiver<T>> : std::true_type {};
template <class T>
struct TrustedShared<Task<T>> : std::true_type {};
template <class T>
struct TrustedShared<TaskLocal<T>> : std::true_type {};
template <>
struct TrustedShared<TaskHandle> : std::true_type {};
template <>
struct TrustedShared<Waker> : std::true_type {};
template <class T, class Lock, bool Reads>
struct NeverSend<Guard<T, Lock, Reads>> : std::true_type {};

namespace detail {

template <class T>
struct Referent {};
template <class T>
struct Referent<std::shared_ptr<T>> : std::type_identity<T> {};
template <class T>
struct Referent<std::weak_ptr<T>> : std::type_identity<T> {};
template <class T>
struct Referent<std::reference_wrapper<T>> : std::type_identity<T> {};
template <std::ranges::borrowed_range View>
  requires std::is_reference_v<std::ranges::range_reference_t<View>>
struct Referent<View> : std::remove_reference<std::ranges::range_reference_t<View>> {};

/// A handle to data that others can reach too.
template <class T>
concept Refers = requires { typename Referent<T>::type; };

template <class T>
struct Kept {};
template <class T>
struct Kept<std::vector<T>> : std::type_identity<T> {};
template <class T>
struct Kept<std::unique_ptr<T>> : std::type_identity<T> {};
template <class T>
struct Kept<std::shared_ptr<T>> : std::type_identity<T> {};

/// Keeps what cannot be moved, such as locks. It is how one makes a number of them, and it cannot grow.
template <class T>
concept KeepsImmovables =
    requires { sizeof(typename Kept<T>::type); } && !std::is_abstract_v<typename Kept<T>::type> &&
    !std::is_const_v<typename Kept<T>::type> && !std::is_move_constructible_v<typename Kept<T>::type>;

template <class T>
concept Iterator = requires(T position) {
  typename T::iterator_category;
  requires std::is_reference_v<decltype(*position)>;
};

template <class T>
concept Container = requires(T items) {
  typename T::value_type;
  items.begin();
};

/// std::unique_lock and its kin.
template <class T>
concept HoldsLock = requires { typename T::mutex_type; };

template <class T>
concept Complete = requires { sizeof(T); };

/// `Open` are the types whose fields are being looked at. Meeting one again adds nothing, which ends the recursion.
template <class... Open>
struct Rules {
  template <class Qualified>
  static consteval bool sendable() {
    using T = std::remove_cv_t<std::remove_all_extents_t<Qualified>>;
    using Inside = Rules<T, Open...>;
    if constexpr (NeverSend<T>::value) {
      return false;
    } else if constexpr (TrustedSend<T>::value || TrustedShared<T>::value || (std::is_same_v<T, Open> || ...)) {
      return true;
    } else if constexpr (std::is_reference_v<T>) {
      return shareable<std::remove_reference_t<T>>();
    } else if constexpr (std::is_pointer_v<T>) {
      return std::is_same_v<T, const char*> || std::is_function_v<std::remove_pointer_t<T>>;
    } else if constexpr (!(std::is_class_v<T> || std::is_union_v<T>) || !Complete<T>) {
      return true;
    } else if constexpr (std::is_empty_v<T>) {
      return true;
    } else if constexpr (Refers<T>) {
      return shareable<typename Referent<T>::type>();
    } else if constexpr (Iterator<T>) {
      return shareable<std::remove_reference_t<std::iter_reference_t<T>>>();
    } else if constexpr (HoldsLock<T>) {
      return false;
    } else if constexpr (Container<T>) {
      return Inside::template sendable<typename T::value_type>();
    } else if constexpr (ShowsFields<T>) {
      return all_fields_pass<T, typename Inside::IsSendable>();
    } else {
      return Inside::arguments_sendable(std::type_identity<T>());
    }
  }

  template <class Qualified>
  static consteval bool shareable() {
    using T = std::remove_cv_t<std::remove_all_extents_t<Qualified>>;
    if constexpr (std::is_const_v<Qualified> || std::is_function_v<T> || TrustedShared<T>::value) {
      return sendable<T>();
    } else if constexpr (!std::is_class_v<T>) {
      return false;
    } else if constexpr (!Complete<T> || (std::is_same_v<T&, Open> || ...)) {
      return true;
    } else if constexpr (std::is_empty_v<T>) {
      return sendable<T>();
    } else if constexpr (KeepsImmovables<T>) {
      return Rules<T&, Open...>::template shareable<typename Kept<T>::type>();
    } else if constexpr (ShowsFields<T>) {
      return sendable<T>() && all_fields_pass<T, typename Rules<T&, Open...>::IsShareable>();
    } else {
      // A class that holds a lock or an atomic cannot be moved. One that can be has nothing to guard its fields with.
      return !std::is_move_constructible_v<T> && sendable<T>();
    }
  }

  struct IsSendable {
    template <class Field>
    static constexpr bool passes = sendable<Field>();
  };
  struct IsShareable {
    template <class Field>
    static constexpr bool passes = shareable<Field>();
  };

  // A std::optional<T>, a Mutex<T> or a user's Box<T> hides its fields, and is taken to hold its arguments.
  template <template <class...> class Template, class... Arguments>
  static consteval bool arguments_sendable(std::type_identity<Template<Arguments...>>) {
    return (sendable<Arguments>() && ...);
  }
  template <class T>
  static consteval bool arguments_sendable(std::type_identity<T>) {
    return true;
  }
};

}  // namespace detail

/// A value that can be handed to another task without leaving both a way to the same unguarded data.
template <class T>
concept Send = detail::Rules<>::sendable<T>();

/// A type of which several tasks may use one object at once, so that a std::ref or a shared_ptr to it is Send.
template <class T>
concept Shared = detail::Rules<>::shareable<T>();

}  // namespace twinrun
