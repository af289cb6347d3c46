// The words of the language, which the parser and the printer share.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/oracle/scenario.hpp>

namespace twinrun::oracle {

struct Signature {
  std::string_view name;
  std::size_t fewest;  ///< Arguments, not counting the name of an effect.
  std::size_t most;
  /// One letter for each argument, the last for all further ones: `i`nteger, `c`hannel, `m`utex, `r`wlock, `l`ock of
  /// either kind, `s`emaphore, cond`v`ar, `a`tomic, `t`ask, `p`rintable, or `*` for anything.
  std::string_view kinds;
};

const Signature& signature(Builtin builtin);
std::optional<Builtin> builtin_named(std::string_view name);
std::optional<Symbol> symbol_named(std::string_view name);
std::vector<std::string_view> builtin_names();
std::span<const std::string_view> symbol_names();

/// Whether no variable, constant or function may have this name.
bool is_keyword(std::string_view name);
/// Whether a call of this is an effect that a handler can take over.
bool is_effect(Builtin builtin);

/// The word that starts a statement of this kind, or nothing for an assignment and a call.
std::string_view keyword(Statement::Kind kind);
std::string_view keyword(Arm::Kind kind);

struct Operator {
  std::string_view spelling;
  Expr::Kind kind;
  int precedence;  ///< A higher one binds tighter.
};
std::span<const Operator> binary_operators();
inline constexpr int not_precedence = 3;
inline constexpr int negate_precedence = 7;

/// `; did you mean 'send'?`, or nothing if no candidate is close.
std::string suggestion(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace twinrun::oracle
