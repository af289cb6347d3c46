#pragma once

#include <cstdint>
#include <span>
#include <string>

#include <twinrun/oracle/scenario.hpp>

#include "value.hpp"

namespace twinrun::runner {

/// What an expression can see. Both functions throw ScenarioPanic.
struct Environment {
  std::span<const Value> variables;
  std::span<const Value> constants;

  [[nodiscard]] Value value_of(const oracle::Expr& expression) const;
  [[nodiscard]] Integer integer_of(const oracle::Expr& expression) const;
};

/// A value as `print` writes it. An object or a task panics.
std::string printed(const Value& value, std::uint32_t line);

}  // namespace twinrun::runner
