#include <charconv>
#include <utility>

#include "token_stream.hpp"

namespace twinrun::oracle {
namespace {

class ExpressionParser {
 public:
  explicit ExpressionParser(LexemeStream& tokens) : tokens_(tokens) {}

  /// An expression whose operators all bind at least as tightly as `precedence`.
  Expr expression(int precedence) {
    Expr left = operand(precedence);
    while (const Operator* found = next_operator(precedence)) {
      count_term();
      Expr both{.kind = found->kind, .position = tokens_.take().position};
      both.operands.push_back(std::move(left));
      both.operands.push_back(expression(found->precedence + 1));
      left = std::move(both);
    }
    return left;
  }

 private:
  void count_term() { tokens_.enforce(&Limits::expression, ++terms_); }

  [[nodiscard]] const Operator* next_operator(int precedence) const {
    for (const Operator& candidate : binary_operators()) {
      if (candidate.precedence >= precedence && tokens_.at(candidate.spelling)) return &candidate;
    }
    return nullptr;
  }

  Expr operand(int precedence) {
    count_term();
    const Position position = tokens_.peek().position;
    if (precedence <= not_precedence && tokens_.accept("not")) {
      return unary(Expr::Kind::logical_not, not_precedence, position);
    }
    if (tokens_.accept("-")) {
      // The sign belongs to the literal, or the least integer could not be written.
      if (tokens_.at(Lexeme::Kind::integer)) return integer("-", position);
      return unary(Expr::Kind::negate, negate_precedence, position);
    }
    if (tokens_.accept("(")) {
      Expr inner = expression(0);
      tokens_.expect(")");
      return inner;
    }
    if (tokens_.at(Lexeme::Kind::integer)) return integer("", position);
    if (tokens_.at(Lexeme::Kind::string)) {
      return {.kind = Expr::Kind::string, .text = tokens_.take().text, .position = position};
    }
    if (!tokens_.at_name()) tokens_.expected("a value");
    const std::string& name = tokens_.take().text;
    if (tokens_.at("(")) {
      tokens_.fail(position, fmt::format("a call cannot stand in an expression; write 'x = {}(...)' first", name));
    }
    if (const auto symbol = symbol_named(name)) {
      return {.kind = Expr::Kind::symbol, .symbol = *symbol, .position = position};
    }
    return {.kind = Expr::Kind::variable, .text = name, .position = position};
  }

  Expr unary(Expr::Kind kind, int precedence, Position position) {
    Expr result{.kind = kind, .position = position};
    result.operands.push_back(expression(precedence));
    return result;
  }

  Expr integer(const char* sign, Position position) {
    const std::string text = sign + tokens_.take().text;
    Expr result{.position = position};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), result.integer);
    if (end != text.data() + text.size()) tokens_.fail(position, fmt::format("'{}' is not a decimal integer", text));
    if (error != std::errc{}) tokens_.fail(position, "this integer does not fit in 64 bits");
    return result;
  }

  LexemeStream& tokens_;
  std::uint64_t terms_ = 0;
};

}  // namespace

Expr parse_expression(LexemeStream& tokens) { return ExpressionParser(tokens).expression(0); }

}  // namespace twinrun::oracle
