#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include <twinrun/detail/object.hpp>
#include <twinrun/detail/unwatched.hpp>
#include <twinrun/detail/value_text.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun {

namespace detail {
enum class AtomicOp : unsigned char { load, store, exchange, add, cas, sub, bit_and, bit_or };
/// Returns whether the run is seeded, and so wants `end_atomic` after the access.
bool begin_atomic(AtomicOp op, const Object& atomic, Location where);
/// Tells the strategy what the atomic holds now. Returns whether the run is traced, and so wants `trace_atomic`.
bool end_atomic(std::int64_t held);
void trace_atomic(AtomicOp op, const Object& atomic, std::string value, Location where);
}  // namespace detail

/// A sequentially consistent variable whose every access is a step in seeded mode.
template <class T>
class Atomic : detail::Object {
  using Op = detail::AtomicOp;

 public:
  explicit Atomic(T value = {}, Location where = {}) : Object("atomic", where), value_(value) {}
  using Object::set_name;

  T load(Location where = {}) const {
    return access(Op::load, where, [&] { return value_.load(); });
  }
  void store(T value, Location where = {}) {
    access(Op::store, where, [&] {
      value_.store(value);
      return value;
    });
  }
  /// Gives the old value, as does each `fetch_` function.
  T exchange(T value, Location where = {}) {
    return access(Op::exchange, where, [&] { return value_.exchange(value); });
  }
  T fetch_add(T amount, Location where = {}) {
    return access(Op::add, where, [&] { return value_.fetch_add(amount); });
  }
  T fetch_sub(T amount, Location where = {}) {
    return access(Op::sub, where, [&] { return value_.fetch_sub(amount); });
  }
  T fetch_and(T bits, Location where = {}) {
    return access(Op::bit_and, where, [&] { return value_.fetch_and(bits); });
  }
  T fetch_or(T bits, Location where = {}) {
    return access(Op::bit_or, where, [&] { return value_.fetch_or(bits); });
  }
  /// Never fails spuriously. On failure, `expected` becomes the value found.
  bool compare_exchange(T& expected, T desired, Location where = {}) {
    return access(Op::cas, where, [&] { return value_.compare_exchange_strong(expected, desired); });
  }

 private:
  template <class F>
  auto access(Op op, Location where, F perform_access) const {
    const bool seeded = detail::begin_atomic(op, *this, where);
    const detail::Unwatched already_a_step;
    const auto shown = perform_access();
    if (seeded && detail::end_atomic(as_number())) [[unlikely]]
      detail::trace_atomic(op, *this, detail::value_text(shown), where);
    return shown;
  }

  /// An address differs from run to run, so of a pointer it says only whether it is null.
  std::int64_t as_number() const {
    if constexpr (std::is_pointer_v<T>) return value_.load() != nullptr ? 1 : 0;
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) return static_cast<std::int64_t>(value_.load());
    return 0;
  }

  detail::sync::Atomic<T> value_;
};

}  // namespace twinrun
