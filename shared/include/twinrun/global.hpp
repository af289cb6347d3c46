#pragma once

#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <twinrun/lazy.hpp>
#include <twinrun/location.hpp>
#include <twinrun/mutex.hpp>

namespace twinrun {

struct GlobalInfo {
  std::string name;
  Location declared;
};

/// Every Global that exists, in order of name.
std::vector<GlobalInfo> globals();

namespace detail {

/// Is among `globals()` while it lives.
class GlobalEntry {
 public:
  explicit GlobalEntry(GlobalInfo info);
  ~GlobalEntry();
  GlobalEntry(const GlobalEntry&) = delete;
  GlobalEntry& operator=(const GlobalEntry&) = delete;

 private:
  GlobalInfo info_;
};

template <class T>
class NamedMutex : public Mutex<T> {
 public:
  NamedMutex(T value, std::string_view name, Location where) : Mutex<T>(std::move(value), where) {
    this->set_name(name);
  }
};

}  // namespace detail

/// What to write in place of a mutable static: a named value behind a Mutex. Each seeded run starts from the initial
/// value and has its changes to itself.
template <class T>
class Global {
 public:
  explicit Global(std::string name, Location where = {}) : Global(std::move(name), [] { return T(); }, where) {}
  Global(std::string name, T initial, Location where = {})
      : Global(std::move(name), [initial = std::move(initial)] { return initial; }, where) {}
  /// For a value that cannot be copied. `make` is called as a Lazy's initialiser is.
  template <class F>
    requires std::is_invocable_r_v<T, const F&>
  Global(std::string name, F make, Location where = {})
      : entry_({name, where}),
        value_([make = std::move(make), name, where] { return detail::NamedMutex<T>(make(), name, where); }, where) {
    value_.set_name(name);
  }

  template <class F>
  [[nodiscard]] auto with(F read, Location where = {}) const {
    return value_.get(where).with(std::move(read), where);
  }
  template <class F>
  [[nodiscard]] auto with_mut(F change, Location where = {}) {
    return value_.get(where).with_mut(std::move(change), where);
  }
  [[nodiscard]] Result<typename Mutex<T>::Guard> lock(Location where = {}) { return value_.get(where).lock(where); }

 private:
  detail::GlobalEntry entry_;
  Lazy<detail::NamedMutex<T>> value_;
};

}  // namespace twinrun
