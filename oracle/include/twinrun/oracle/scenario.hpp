// A scenario as plain data. docs/scenarios.md describes the language; language.hpp reads and writes it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/verdict.hpp>

namespace twinrun::oracle {

/// Where something came from. It is no part of that thing's identity, so all positions compare equal.
struct Position {
  std::uint32_t line = 0;    ///< From 1; 0 if the scenario was not read from text.
  std::uint32_t column = 0;  ///< From 1, in characters.
  bool operator==(const Position& /*other*/) const { return true; }
};

enum class Symbol : std::uint8_t { ok, closed, cancelled, timed_out, panicked, empty, full };

// clang-format off
/// The operations that are written as calls. `assert_that` is spelt `assert`. A scenario's own function replaces any
/// from `roam` on, so a new one goes at the end, where it breaks no scenario that has taken its name.
enum class Builtin : std::uint8_t {
  channel, mutex, rwlock, semaphore, condvar, atomic,
  send, recv, try_send, try_recv, close,
  lock, unlock, try_lock, read_lock, read_unlock, acquire, release, wait, notify_one, notify_all,
  load, store, add, cas,
  join, cancel, sleep, yield, choose, print, assert_that, panic,
  roam, domain, self, suspend, resume, priority, budget, perform,
  exchange, wake, parallel_hash, oversleep, overflow,
};
// clang-format on

std::string_view to_string(Symbol symbol);
std::string_view to_string(Builtin builtin);

inline constexpr std::int64_t domain_count = 4;      ///< `roam` takes 0 to 3.
inline constexpr std::int64_t priority_count = 3;    ///< `priority` takes 0 (high), 1 (normal) or 2 (low).
inline constexpr std::int64_t most_hashed = 10'000;  ///< `parallel_hash` takes 0 to this.

struct Expr {
  // clang-format off
  enum class Kind : std::uint8_t {
    integer, string, symbol, variable, constant,
    negate, logical_not,
    logical_or, logical_and, equal, not_equal, less, less_equal, greater, greater_equal,
    add, subtract, multiply, divide, remainder,
  };
  // clang-format on

  Kind kind = Kind::integer;
  Symbol symbol = Symbol::ok;
  std::uint32_t slot = 0;  ///< A variable's index in `Function::variables`, or a constant's in `Scenario::lets`.
  std::int64_t integer = 0;
  std::string text;  ///< A string's content, or the name of a variable or a constant.
  std::vector<Expr> operands;
  Position position;
  bool operator==(const Expr&) const = default;
};

/// A variable that is assigned to.
struct Variable {
  std::string name;
  std::uint32_t slot = 0;
  bool operator==(const Variable&) const = default;
};

struct Statement;
using Block = std::vector<Statement>;

struct Arm {
  enum class Kind : std::uint8_t { recv, send, after, otherwise };

  Kind kind = Kind::recv;  ///< `otherwise` is spelt `default`.
  std::optional<Variable> target;
  std::vector<Expr> arguments;
  Block body;
  Position position;
  bool operator==(const Arm&) const;
};

struct Statement {
  enum class Kind : std::uint8_t {
    assign,  ///< `target = arguments[0]`
    // The actions, which may have a `target` and may `catch`.
    builtin,  ///< `builtin(arguments)`; for `perform(effect, arguments[0])` the name is no argument
    call,     ///< `callee(arguments)`
    spawn,    ///< `spawn callee(arguments)`
    scope,    ///< `scope body`
    shield,   ///< `shield body`
    timeout,  ///< `timeout(arguments[0]) body`
    with,     ///< `with(arguments[0]) body`
    select,   ///< `select { arms }`
    handle,   ///< `handle(effect, callee) body`
    serve,    ///< `serve(effect, callee) body`
    // Control flow.
    if_else,        ///< `if arguments[0] body else otherwise`; `else if` is an `otherwise` of one `if_else`
    for_range,      ///< `for target in arguments[0]..arguments[1] body`
    loop,           ///< `loop body`
    break_loop,     ///< `break`
    continue_loop,  ///< `continue`
    return_value,   ///< `return`, with one argument or none
  };

  Kind kind = Kind::assign;
  Builtin builtin = Builtin::yield;
  bool catches = false;
  std::optional<Variable> target;
  std::string callee;
  std::uint32_t function = 0;  ///< The callee's index in `Scenario::functions`.
  std::string effect;
  std::vector<Expr> arguments;
  Block body;
  Block otherwise;
  std::vector<Arm> arms;
  Position position;
  bool operator==(const Statement&) const = default;
};

inline bool Arm::operator==(const Arm&) const = default;

struct Function {
  std::string name;
  std::vector<std::string> parameters;
  std::vector<std::string> variables;  ///< One for each slot of a call, the parameters first.
  Block body;
  Position position;
  bool operator==(const Function&) const = default;
};

struct Let {
  std::string name;
  Statement value;  ///< An action or an `assign`, with no target. No `return`, `break` or `continue` leaves it.
  std::vector<std::string> variables;  ///< One for each slot that the blocks of `value` use.
  Position position;
  bool operator==(const Let&) const = default;
};

struct Expectations {
  std::vector<Verdict> verdicts;                  ///< As written, without repeats. None means `pass`.
  std::vector<std::vector<std::string>> outputs;  ///< If there are any, exactly those of the passing executions.
  bool operator==(const Expectations&) const = default;
};

struct Scenario {
  std::vector<Let> lets;
  std::vector<Function> functions;
  std::uint32_t main = 0;  ///< An index in `functions`.
  Expectations expectations;

  std::string file;    ///< For messages. No part of the scenario's identity, nor is `source`.
  std::string source;  ///< UTF-8, with LF line ends and no byte-order mark.

  bool operator==(const Scenario& other) const {
    return lets == other.lets && functions == other.functions && expectations == other.expectations;
  }
};

}  // namespace twinrun::oracle
