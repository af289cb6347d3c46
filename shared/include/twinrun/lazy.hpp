#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include <twinrun/atomic.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/location.hpp>
#include <twinrun/mutex.hpp>
#include <twinrun/send.hpp>

namespace twinrun {

namespace detail {

/// A Lazy of any type. Making one touches no run, so it does not matter in which run a static is first reached.
class LazyCell {
 public:
  explicit LazyCell(Location made) : made_(made) {}
  ~LazyCell();

  void* get(FunctionRef<std::shared_ptr<void>()> make, Location where);
  void set_name(std::string_view name) { name_ = name; }

 private:
  struct State {
    explicit State(const LazyCell& cell);

    Atomic<bool> ready;
    RawMutex initialising;
    std::shared_ptr<void> value;
  };

  State& state();

  Location made_;
  std::string name_;
  /// Owned. Not made by `std::call_once`, whose thread-local variables TSan would see tasks race for.
  std::atomic<State*> free_state_ = nullptr;
};

}  // namespace detail

/// A value that the first task to ask for it makes, while others that ask wait. The initialiser may block, and is
/// shielded. If it throws, its caller gets the exception and the next task tries again. Each seeded run makes a value
/// of its own, which ends with it, so that the run does not depend on those before it.
template <class T>
class Lazy {
 public:
  /// Many tasks get the one value, so it is const unless it guards itself, as a Mutex does.
  using Value = std::conditional_t<Shared<T>, T, const T>;

  explicit Lazy(std::function<T()> make, Location where = {}) : make_(std::move(make)), cell_(where) {
    static_assert(Send<T>, "E3031: a Global or Lazy must be Send: no raw pointer, mutable view or unguarded sharing");
  }

  /// Only a task may call this. It is no cancellation point, and panics if the initialiser comes back to it.
  Value& get(Location where = {}) const {
    // Not make_shared, which would need to move the value.
    const auto make = [this] { return std::shared_ptr<void>(new std::remove_const_t<T>(make_())); };
    return *static_cast<Value*>(cell_.get(make, where));
  }
  /// Call it before the first `get`.
  void set_name(std::string_view name) { cell_.set_name(name); }
  Value& operator*() const { return get(); }
  Value* operator->() const { return &get(); }

 private:
  std::function<T()> make_;
  mutable detail::LazyCell cell_;
};

template <class F>
Lazy(F) -> Lazy<std::invoke_result_t<F&>>;

}  // namespace twinrun
