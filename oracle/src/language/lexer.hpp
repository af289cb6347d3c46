#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <twinrun/oracle/scenario.hpp>

namespace twinrun::oracle {

struct Lexeme {
  enum class Kind : std::uint8_t { word, integer, string, punctuation, line_end, file_end };

  Kind kind = Kind::file_end;
  std::string text;  ///< Of a string: its content, with escapes replaced.
  Position position;
};

/// The tokens of `scenario.source`, the last being `file_end`. Line ends inside parentheses are dropped.
std::vector<Lexeme> tokenize(const Scenario& scenario);

}  // namespace twinrun::oracle
