// A scenario being written, and the two kinds that are.
//
// C++ leaves the order of a call's arguments open, and a seed must mean the same on every compiler. So no two operands
// of one expression both draw, here or in the writers.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

namespace twinrun::generate {

class Draft {
 public:
  /// `draw(n)` gives one of 0 to n - 1.
  explicit Draft(std::function<int(int)> draw) : draw_(std::move(draw)) {}

  int below(int count) { return draw_(count); }
  /// False on a draw of 0, to which RapidCheck shrinks.
  bool chance(int percent) { return below(100) >= 100 - percent; }
  std::string one_of(std::initializer_list<std::string_view> texts) {
    return std::string(texts.begin()[below(static_cast<int>(texts.size()))]);
  }

  /// A new number each time, so that a value that is lost or overtaken shows.
  int fresh() { return ++numbers_; }

  /// Declares a constant, unless it is there already, and gives its name.
  std::string let(const std::string& name, const std::string& value) {
    lets_.try_emplace(name, value);
    return name;
  }

  /// Declares a function of the parameter `x`, and gives its name. It can call only those before it, so none recurs.
  std::string function(std::string_view role, const std::string& body) {
    const std::string name = fmt::format("{}{}", role, ++function_count_);
    functions_ += fmt::format("fn {}(x) {{ {} }}\n", name, body);
    return name;
  }

  [[nodiscard]] std::string finish(const std::string& main) const {
    std::string text;
    for (const auto& [name, value] : lets_) text += fmt::format("let {} = {}\n", name, value);
    return fmt::format("{}{}fn main() {{ {} }}\n", text, functions_, main);
  }

 private:
  std::function<int(int)> draw_;
  std::map<std::string, std::string> lets_;
  std::string functions_;
  int function_count_ = 0;
  int numbers_ = 0;
};

/// Tasks block on one object, and what would serve them races with what would interrupt them.
std::string write_race(Draft& draft);

/// Statements from a few parts of the language, which differ from case to case, nested at random.
std::string write_mixture(Draft& draft);

}  // namespace twinrun::generate
