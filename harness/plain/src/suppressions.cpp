#include "suppressions.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string_view>

namespace twinrun::plain {
namespace {

/// As ThreadSanitizer's: `*` is any text, and `^` and `$` are the ends. All else stands for itself.
std::string as_wildcard_pattern(std::string_view text) {
  std::string pattern = text.starts_with('^') ? "" : "*";
  const bool is_anchored = text.ends_with('$');
  for (const char letter : text.substr(0, text.size() - (is_anchored ? 1 : 0)).substr(pattern.empty() ? 1 : 0)) {
    if (letter != '*') pattern += '\\';
    pattern += letter;
  }
  return is_anchored ? pattern : pattern + '*';
}

std::vector<std::string> read_suppressions(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> patterns;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (number == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    boost::trim(line);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t colon = line.find(':');
    const std::string text = colon == std::string::npos ? "" : boost::trim_copy(line.substr(colon + 1));
    const std::string kind = boost::trim_copy(line.substr(0, colon));
    constexpr std::string_view other_kinds[] = {"race_top", "thread", "mutex", "signal", "deadlock", "called_from_lib"};
    if (!text.empty() && std::ranges::count(other_kinds, kind) > 0)
      continue;  // The file may serve ThreadSanitizer too.
    if (kind != "race" || text.empty()) {
      throw std::invalid_argument(path + ':' + std::to_string(number) + ": a suppression has the form race:PATTERN");
    }
    patterns.push_back(as_wildcard_pattern(text));
  }
  if (!file.eof()) throw std::invalid_argument("cannot read the suppressions in " + path);
  return patterns;
}

}  // namespace

Suppressions Suppressions::from_environment() {
  Suppressions known;
  if (const char* path = std::getenv("TWINRUN_SUPPRESSIONS"); path && *path != '\0')
    known.patterns_ = read_suppressions(path);
  return known;
}

bool Suppressions::match(const std::string& name) const {
  return !name.empty() && std::ranges::any_of(patterns_, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  });
}

}  // namespace twinrun::plain
