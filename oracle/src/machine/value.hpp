#pragma once

#include <cstdint>
#include <limits>

#include <twinrun/oracle/scenario.hpp>

namespace twinrun::oracle {

/// Stands for no slot, task, instruction or block.
inline constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

struct Value {
  // clang-format off
  enum class Kind : std::uint8_t {
    unset,
    integer, string, symbol, task,
    channel, mutex, rwlock, semaphore, condvar, atomic,
    // No scenario sees these: a printed line, a spawned routine, and the answer of a handler that panicked.
    line, routine, failure,
  };
  // clang-format on

  Kind kind = Kind::unset;
  std::int64_t data = 0;  ///< The integer, or an index in the table of its kind.

  static Value of(std::int64_t integer) { return {Kind::integer, integer}; }
  static Value of(Symbol symbol) { return {Kind::symbol, static_cast<std::int64_t>(symbol)}; }

  [[nodiscard]] bool is_set() const { return kind != Kind::unset; }
  [[nodiscard]] bool is_object() const { return kind >= Kind::channel && kind <= Kind::atomic; }
  [[nodiscard]] bool is_printable() const { return kind >= Kind::integer && kind <= Kind::symbol; }
  [[nodiscard]] std::uint32_t index() const { return static_cast<std::uint32_t>(data); }
  bool operator==(const Value&) const = default;
};

inline std::int64_t wrapping_add(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
}

}  // namespace twinrun::oracle
