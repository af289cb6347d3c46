#include <fmt/format.h>

#include <algorithm>

#include <twinrun/oracle/language.hpp>

#include "vocabulary.hpp"

namespace twinrun::oracle {
namespace {

template <class Items, class Show>
std::string commas(const Items& items, Show show) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ", ").append(show(item));
  return text;
}

std::string string_literal(const std::string& content) {
  constexpr std::string_view special = "\n\t\r\\\"";
  constexpr std::string_view escapes = "ntr\\\"";
  std::string text = "\"";
  for (const char letter : content) {
    const std::size_t found = special.find(letter);
    if (found != std::string_view::npos) text += '\\';
    text += found == std::string_view::npos ? letter : escapes[found];
  }
  return text + '"';
}

/// In parentheses if it binds less tightly than `context` asks.
std::string expression_text(const Expr& expression, int context = 0) {
  const auto bound = [context](int precedence, const std::string& text) {
    return precedence < context ? "(" + text + ")" : text;
  };
  switch (expression.kind) {
    case Expr::Kind::integer:
      return std::to_string(expression.integer);
    case Expr::Kind::string:
      return string_literal(expression.text);
    case Expr::Kind::symbol:
      return std::string(to_string(expression.symbol));
    case Expr::Kind::variable:
    case Expr::Kind::constant:
      return expression.text;
    case Expr::Kind::logical_not:
      return bound(not_precedence, "not " + expression_text(expression.operands.at(0), not_precedence));
    case Expr::Kind::negate: {
      const Expr& operand = expression.operands.at(0);
      const std::string text = expression_text(operand, negate_precedence);
      // Without the parentheses the sign would be read as part of the literal.
      return operand.kind == Expr::Kind::integer && operand.integer >= 0 ? "-(" + text + ")" : "-" + text;
    }
    default:
      const Operator& found = *std::ranges::find(binary_operators(), expression.kind, &Operator::kind);
      return bound(found.precedence,
                   fmt::format("{} {} {}", expression_text(expression.operands.at(0), found.precedence), found.spelling,
                               expression_text(expression.operands.at(1), found.precedence + 1)));
  }
}

std::string call_text(std::string_view callee, const std::vector<Expr>& arguments) {
  return fmt::format("{}({})", callee, commas(arguments, [](const Expr& each) { return expression_text(each); }));
}

std::string target_text(const std::optional<Variable>& target) { return target ? target->name + " = " : ""; }

std::string statement_text(const Statement& statement, const std::string& indent);

template <class Items, class Show>
std::string braces_text(const Items& items, const std::string& indent, Show show) {
  if (items.empty()) return " { }";
  const std::string inner = indent + "  ";
  std::string text = " {\n";
  for (const auto& item : items) text.append(inner).append(show(item, inner)).append("\n");
  return text + indent + "}";
}

std::string block_text(const Block& block, const std::string& indent) {
  const auto simple = [](const Statement& only) {
    return only.body.empty() && only.otherwise.empty() && only.arms.empty();
  };
  if (block.size() == 1 && simple(block.front())) return " { " + statement_text(block.front(), indent) + " }";
  return braces_text(block, indent, statement_text);
}

std::string arm_text(const Arm& arm, const std::string& indent) {
  const std::string head = arm.kind == Arm::Kind::otherwise ? "default" : call_text(keyword(arm.kind), arm.arguments);
  return target_text(arm.target) + head + block_text(arm.body, indent);
}

std::string else_text(const Block& otherwise, const std::string& indent) {
  if (otherwise.empty()) return "";
  const bool chained = otherwise.size() == 1 && otherwise.front().kind == Statement::Kind::if_else;
  return chained ? " else " + statement_text(otherwise.front(), indent) : " else" + block_text(otherwise, indent);
}

/// A statement after its target and `catch`.
std::string action_text(const Statement& statement, const std::string& indent) {
  using enum Statement::Kind;
  std::string word(keyword(statement.kind));
  const auto argument = [&](std::size_t index) { return expression_text(statement.arguments.at(index)); };
  const auto body = [&] { return block_text(statement.body, indent); };
  switch (statement.kind) {
    case assign:
      return argument(0);
    case builtin:
      if (statement.builtin != Builtin::perform) return call_text(to_string(statement.builtin), statement.arguments);
      return fmt::format("perform({}, {})", string_literal(statement.effect), argument(0));
    case call:
      return call_text(statement.callee, statement.arguments);
    case spawn:
      return "spawn " + call_text(statement.callee, statement.arguments);
    case scope:
    case shield:
    case loop:
      return word + body();
    case timeout:
    case with:
      return call_text(word, statement.arguments) + body();
    case select:
      return word + braces_text(statement.arms, indent, arm_text);
    case handle:
    case serve:
      return fmt::format("{}({}, {}){}", word, string_literal(statement.effect), statement.callee, body());
    case if_else:
      return "if " + argument(0) + body() + else_text(statement.otherwise, indent);
    case for_range:
      return fmt::format("for {} in {}..{}{}", statement.target.value().name, argument(0), argument(1), body());
    default:
      return statement.arguments.empty() ? word : word + " " + argument(0);
  }
}

std::string statement_text(const Statement& statement, const std::string& indent) {
  const std::string target = statement.kind == Statement::Kind::for_range ? "" : target_text(statement.target);
  return target + (statement.catches ? "catch " : "") + action_text(statement, indent);
}

}  // namespace

std::string print(const Scenario& scenario) {
  std::string text;
  const auto blank_line = [&] { text += text.empty() ? "" : "\n"; };
  for (const Let& let : scenario.lets) text += fmt::format("let {} = {}\n", let.name, statement_text(let.value, ""));
  for (const Function& function : scenario.functions) {
    blank_line();
    text += fmt::format("fn {}({}){}\n", function.name, commas(function.parameters, std::identity{}),
                        block_text(function.body, ""));
  }
  const auto& [verdicts, outputs] = scenario.expectations;
  if (!verdicts.empty() || !outputs.empty()) blank_line();
  if (!verdicts.empty()) text += "expect " + commas(verdicts, [](Verdict each) { return to_string(each); }) + "\n";
  for (const auto& lines : outputs) {
    text += fmt::format("expect output{}{}\n", lines.empty() ? "" : " ", commas(lines, string_literal));
  }
  return text;
}

}  // namespace twinrun::oracle
