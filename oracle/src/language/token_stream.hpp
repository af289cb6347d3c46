#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "lexer.hpp"
#include "source.hpp"
#include "vocabulary.hpp"

namespace twinrun::oracle {

/// The parser's place in the text.
class LexemeStream {
 public:
  LexemeStream(const Scenario& scenario, const Limits& limits)
      : scenario_(scenario), limits_(limits), tokens_(tokenize(scenario)) {}

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  [[nodiscard]] const Lexeme& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, size() - 1)]; }
  [[nodiscard]] bool at(Lexeme::Kind kind, std::size_t ahead = 0) const { return peek(ahead).kind == kind; }
  [[nodiscard]] bool at(std::string_view text, std::size_t ahead = 0) const {
    return !at(Lexeme::Kind::string, ahead) && peek(ahead).text == text;
  }
  [[nodiscard]] bool at_name() const { return at(Lexeme::Kind::word) && !is_keyword(peek().text); }
  [[nodiscard]] bool after(std::string_view punctuation) const {
    return next_ > 0 && tokens_[next_ - 1].kind == Lexeme::Kind::punctuation && tokens_[next_ - 1].text == punctuation;
  }

  const Lexeme& take() { return tokens_[std::min(next_++, size() - 1)]; }

  bool accept(std::string_view text) {
    if (!at(text)) return false;
    take();
    return true;
  }

  /// Like `accept`, but also on a later line.
  bool accept_below(std::string_view text) {
    std::size_t ahead = 0;
    while (at(Lexeme::Kind::line_end, ahead)) ++ahead;
    if (!at(text, ahead)) return false;
    next_ += ahead + 1;
    return true;
  }

  void expect(std::string_view text) {
    if (!accept(text)) expected(fmt::format("'{}'", text));
  }

  [[noreturn]] void expected(std::string_view what, std::string_view hint = {}) const {
    std::string found = fmt::format("'{}'", peek().text);
    if (at(Lexeme::Kind::string)) found = "a string";
    if (at(Lexeme::Kind::line_end)) found = "the end of the line";
    if (at(Lexeme::Kind::file_end)) found = "the end of the file";
    fail(peek().position, fmt::format("expected {}, found {}{}", what, found, hint));
  }

  [[noreturn]] void fail(Position position, std::string message) const {
    refuse(scenario_, position, std::move(message));
  }

  void enforce(Limit limit, std::uint64_t used) const {
    if (used <= limits_.*limit) return;
    const Position position = peek().position;
    throw LimitExceeded(limit, limits_, fmt::format("{}:{}:{}", scenario_.file, position.line, position.column));
  }

 private:
  const Scenario& scenario_;
  const Limits& limits_;
  std::vector<Lexeme> tokens_;
  std::size_t next_ = 0;
};

/// Every name becomes a `variable`, until the resolver has seen it.
Expr parse_expression(LexemeStream& tokens);

}  // namespace twinrun::oracle
