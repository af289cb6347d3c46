#include "expressions.hpp"

#include "panic.hpp"

namespace twinrun::runner {
namespace {

using oracle::Expr;

// Unsigned arithmetic wraps, and so does the conversion back.
Integer wrapping_sum(std::uint64_t left, std::uint64_t right) { return static_cast<Integer>(left + right); }
Integer wrapping_difference(std::uint64_t left, std::uint64_t right) { return static_cast<Integer>(left - right); }
Integer wrapping_product(std::uint64_t left, std::uint64_t right) { return static_cast<Integer>(left * right); }

Integer divided(const Expr& division, Integer dividend, Integer divisor) {
  if (divisor == 0) throw ScenarioPanic("division by zero", division.position.line);
  // The processor traps on the least integer over -1.
  const Integer quotient = divisor == -1 ? wrapping_difference(0, dividend) : dividend / divisor;
  return division.kind == Expr::Kind::divide ? quotient
                                             : wrapping_difference(dividend, wrapping_product(quotient, divisor));
}

Integer calculated(const Expr& operation, Integer left, Integer right) {
  // clang-format off
  switch (operation.kind) {
    case Expr::Kind::less: return left < right;
    case Expr::Kind::less_equal: return left <= right;
    case Expr::Kind::greater: return left > right;
    case Expr::Kind::greater_equal: return left >= right;
    case Expr::Kind::add: return wrapping_sum(left, right);
    case Expr::Kind::subtract: return wrapping_difference(left, right);
    case Expr::Kind::multiply: return wrapping_product(left, right);
    default: return divided(operation, left, right);
  }
  // clang-format on
}

const Value& assigned(const Value& value, const Expr& name) {
  if (!is_set(value)) throw ScenarioPanic("'" + name.text + "' has no value yet", name.position.line);
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): it is a variable's
}

}  // namespace

Value Environment::value_of(const Expr& expression) const {
  const std::vector<Expr>& operands = expression.operands;
  // clang-format off
  switch (expression.kind) {
    case Expr::Kind::integer: return expression.integer;
    case Expr::Kind::string: return Text{&expression.text};
    case Expr::Kind::symbol: return expression.symbol;
    case Expr::Kind::variable: return assigned(variables[expression.slot], expression);
    case Expr::Kind::constant: return assigned(constants[expression.slot], expression);
    case Expr::Kind::negate: return wrapping_difference(0, integer_of(operands[0]));
    case Expr::Kind::logical_not: return Integer{integer_of(operands[0]) == 0};
    case Expr::Kind::logical_or: return Integer{integer_of(operands[0]) != 0 || integer_of(operands[1]) != 0};
    case Expr::Kind::logical_and: return Integer{integer_of(operands[0]) != 0 && integer_of(operands[1]) != 0};
    // clang-format on
    case Expr::Kind::equal:
    case Expr::Kind::not_equal: {
      const Value left = value_of(operands[0]);
      return Integer{(left == value_of(operands[1])) == (expression.kind == Expr::Kind::equal)};
    }
    default: {
      const Integer left = integer_of(operands[0]);
      return calculated(expression, left, integer_of(operands[1]));
    }
  }
}

Integer Environment::integer_of(const Expr& expression) const {
  return as<Integer>(value_of(expression), expression.position.line);
}

std::string printed(const Value& value, std::uint32_t line) {
  if (const auto* text = std::get_if<Text>(&value)) return *text->content;
  if (std::holds_alternative<Integer>(value) || std::holds_alternative<Symbol>(value)) return trace_value(value);
  throw ScenarioPanic(std::string(kind_of(value)) + " cannot be printed", line);
}

}  // namespace twinrun::runner
