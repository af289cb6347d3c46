#include "topics.hpp"

#include <algorithm>
#include <cctype>

namespace twinrun::reports {

std::set<std::string> topics_of(std::string_view text) {
  const auto is_in_word = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  std::set<std::string> topics;
  std::string_view before;
  for (auto at = text.begin(); (at = std::find_if(at, text.end(), is_in_word)) != text.end();) {
    const std::string_view word(at, std::find_if_not(at, text.end(), is_in_word));
    const bool is_number = std::ranges::all_of(word, is_digit);
    if (is_number && !before.empty()) topics.insert(std::string(before).append(" ").append(word));
    before = is_number ? "" : word;
    at = word.end();
  }
  return topics;
}

}  // namespace twinrun::reports
