#include <fmt/format.h>

#include <twinrun/reports/shell.hpp>

#include "text.hpp"

namespace twinrun::reports {
namespace {

constexpr std::string_view variable_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
constexpr std::string_view harmless_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+./:,@%";

/// The length of the `NAME=` with which `word` begins, or 0.
std::size_t assignment_prefix(std::string_view word) {
  const std::size_t end = word.find_first_not_of(variable_letters);
  return end != 0 && end != std::string_view::npos && word[end] == '=' ? end + 1 : 0;
}

/// $'...' is the only quoting in which a line end or a control character can be shown and pasted.
std::string dollar_quoted(std::string_view word) {
  std::string quoted = "$'";
  for (const char letter : word) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = byte >= 0x20 && byte < 0x7f && letter != '\'' && letter != '\\';
    plain ? quoted += letter : quoted += fmt::format("\\{:03o}", byte);
  }
  return quoted + '\'';
}

}  // namespace

std::string shell_quote(std::string_view word) {
  if (!word.empty() && word.find_first_not_of(harmless_letters) == std::string_view::npos) return std::string(word);
  if (printable(word) != word) return dollar_quoted(word);
  std::string quoted = "'";
  for (const char letter : word) letter == '\'' ? quoted += "'\\''" : quoted += letter;
  return quoted + '\'';
}

std::string shell_command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  bool assigning = true;
  for (const std::string& word : words) {
    const std::size_t prefix = assigning ? assignment_prefix(word) : 0;
    assigning = prefix != 0;
    quoted.push_back(word.substr(0, prefix) + shell_quote(word.substr(prefix)));
  }
  return joined(quoted, " ");
}

}  // namespace twinrun::reports
