#pragma once

#include <expected>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace twinrun::lint {

/// A node that a matcher bound.
struct MatchedNode {
  std::string file;  ///< Empty for a type.
  unsigned line = 0;
  unsigned column = 0;
  std::string text;  ///< The first line of it, as clang prints it.
};

using Match = std::map<std::string, MatchedNode, std::less<>>;

/// Runs clang-query's `commands` on one source. Without a `build` folder, it is compiled with `flags`.
std::expected<std::vector<Match>, std::string> run_clang_query(const std::vector<std::string>& commands,
                                                               const std::filesystem::path& source,
                                                               const std::optional<std::filesystem::path>& build,
                                                               const std::vector<std::string>& flags);

}  // namespace twinrun::lint
