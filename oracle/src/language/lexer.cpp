#include "lexer.hpp"

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include <string_view>

#include "source.hpp"

namespace twinrun::oracle {
namespace {

bool is_digit(std::uint32_t code) { return code >= '0' && code <= '9'; }

/// Beyond ASCII, all but the spaces, quotes and signs that word processors put in place of the plain ones.
bool is_letter(std::uint32_t code) {
  if (code < 0x80) return code == '_' || (code >= 'a' && code <= 'z') || (code >= 'A' && code <= 'Z');
  return code >= 0xc0 && code != 0xd7 && code != 0xf7 && (code < 0x2000 || code > 0x303f) && code != 0xfeff;
}

class Lexer {
 public:
  explicit Lexer(const Scenario& scenario) : scenario_(scenario), rest_(scenario.source) {}

  std::vector<Lexeme> tokens() && {
    while (!rest_.empty()) scan();
    tokens_.push_back({Lexeme::Kind::file_end, "", position_});
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] std::uint32_t peek() const {
    const char* at = rest_.data();
    return rest_.empty() ? '\n' : boost::locale::utf::utf_traits<char>::decode(at, at + rest_.size());
  }

  std::string_view take() {
    std::size_t size = 1;
    while (size < rest_.size() && continues_character(rest_[size])) ++size;
    const std::string_view character = rest_.substr(0, size);
    rest_.remove_prefix(size);
    position_ = character == "\n" ? Position{position_.line + 1, 1} : Position{position_.line, position_.column + 1};
    return character;
  }

  void scan() {
    const Position start = position_;
    const std::uint32_t first = peek();
    if (first == ' ' || first == '\t' || first == '\f') {
      take();
    } else if (first == '#') {
      while (peek() != '\n') take();
    } else if (first == '\n') {
      take();
      if (parentheses_ == 0) tokens_.push_back({Lexeme::Kind::line_end, "", start});
    } else if (first == '"') {
      tokens_.push_back({Lexeme::Kind::string, string(), start});
    } else if (is_letter(first) || is_digit(first)) {
      std::string text;
      while (is_letter(peek()) || is_digit(peek())) text += take();
      tokens_.push_back({is_digit(first) ? Lexeme::Kind::integer : Lexeme::Kind::word, std::move(text), start});
    } else {
      tokens_.push_back({Lexeme::Kind::punctuation, punctuation(), start});
    }
  }

  std::string string() {
    constexpr std::string_view escapes = "ntr\\\"";
    constexpr std::string_view meanings = "\n\t\r\\\"";
    const Position start = position_;
    std::string content;
    for (take(); peek() != '"';) {
      if (peek() == '\n') refuse(scenario_, start, "this string has no closing '\"' on its line");
      const Position here = position_;
      const std::string_view character = take();
      if (character != "\\") {
        content += character;
        continue;
      }
      const std::size_t escape = peek() == '\n' ? std::string_view::npos : escapes.find(take());
      if (escape == std::string_view::npos) refuse(scenario_, here, R"(the only escapes are \n, \t, \r, \\ and \")");
      content += meanings[escape];
    }
    take();
    return content;
  }

  std::string punctuation() {
    for (const std::string_view pair : {"==", "!=", "<=", ">=", ".."}) {
      if (!rest_.starts_with(pair)) continue;
      take();
      take();
      return std::string(pair);
    }
    if (rest_.starts_with("//") || rest_.starts_with("/*")) refuse(scenario_, position_, "a comment starts with '#'");
    if (rest_.starts_with("++") ||
        (rest_.substr(1).starts_with('=') && std::string_view("+-*/%").contains(rest_.front()))) {
      refuse(scenario_, position_,
             fmt::format("there is no '{}'; write 'x = x {} 1'", rest_.substr(0, 2), rest_.front()));
    }
    if (!std::string_view("(){},;=<>+-*/%").contains(rest_.front())) refuse_character();
    if (peek() == '(') ++parentheses_;
    if (peek() == ')' && parentheses_ > 0) --parentheses_;
    return std::string(take());
  }

  [[noreturn]] void refuse_character() const {
    const std::uint32_t code = peek();
    if (code <= ' ' || code > '~') refuse(scenario_, position_, fmt::format("unexpected character U+{:04X}", code));
    std::string_view hint;
    if (code == '&') hint = "; did you mean 'and'?";
    if (code == '|') hint = "; did you mean 'or'?";
    if (code == '!') hint = "; did you mean 'not'?";
    if (code == '.') hint = "; numbers are whole, and an operation takes its object first, as in 'send(c, v)'";
    if (code == ':') hint = "; a name has no type, and a block stands in braces";
    if (code == '[') hint = "; there are no lists";
    if (code == '\'') hint = "; a string stands in double quotes";
    refuse(scenario_, position_, fmt::format("unexpected character '{}'{}", rest_.front(), hint));
  }

  const Scenario& scenario_;
  std::string_view rest_;
  Position position_{1, 1};
  std::size_t parentheses_ = 0;
  std::vector<Lexeme> tokens_;
};

}  // namespace

std::vector<Lexeme> tokenize(const Scenario& scenario) { return Lexer(scenario).tokens(); }

}  // namespace twinrun::oracle
