#include "program.hpp"

namespace twinrun::oracle {
namespace {

Value truth(bool holds) { return Value::of(holds ? 1 : 0); }

Value arithmetic(Expr::Kind kind, std::int64_t left, std::int64_t right) {
  const auto wrapped = [](std::uint64_t bits) { return Value::of(static_cast<std::int64_t>(bits)); };
  const auto left_bits = static_cast<std::uint64_t>(left);
  const auto right_bits = static_cast<std::uint64_t>(right);
  // clang-format off
  switch (kind) {
    case Expr::Kind::logical_or:
    case Expr::Kind::logical_and: return truth(right != 0);
    case Expr::Kind::less: return truth(left < right);
    case Expr::Kind::less_equal: return truth(left <= right);
    case Expr::Kind::greater: return truth(left > right);
    case Expr::Kind::greater_equal: return truth(left >= right);
    case Expr::Kind::add: return wrapped(left_bits + right_bits);
    case Expr::Kind::subtract: return wrapped(left_bits - right_bits);
    case Expr::Kind::multiply: return wrapped(left_bits * right_bits);
    default: break;
  }
  // clang-format on
  if (right == 0) return {};
  if (kind == Expr::Kind::divide) return right == -1 ? wrapped(0 - left_bits) : Value::of(left / right);
  return Value::of(right == -1 ? 0 : left % right);
}

}  // namespace

Value evaluate(const CompiledScenario& program, std::uint32_t term, std::span<const Value> slots,
               std::span<const Value> constants) {
  using enum Expr::Kind;
  const Term& node = program.terms[term];
  if (node.kind == variable) return slots[node.value.index()];
  if (node.kind == constant) return constants[node.value.index()];
  if (node.left == no_index) return node.value;

  const Value left = evaluate(program, node.left, slots, constants);
  if (node.kind == equal || node.kind == not_equal) {
    const Value right = evaluate(program, node.right, slots, constants);
    return left.is_set() && right.is_set() ? truth((left == right) == (node.kind == equal)) : Value{};
  }
  if (left.kind != Value::Kind::integer) return {};
  if (node.kind == negate) return arithmetic(subtract, 0, left.data);
  if (node.kind == logical_not) return truth(left.data == 0);
  if (node.kind == logical_or && left.data != 0) return truth(true);
  if (node.kind == logical_and && left.data == 0) return truth(false);
  const Value right = evaluate(program, node.right, slots, constants);
  return right.kind == Value::Kind::integer ? arithmetic(node.kind, left.data, right.data) : Value{};
}

}  // namespace twinrun::oracle
