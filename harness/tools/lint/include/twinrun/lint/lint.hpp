// The Send checks that templates cannot make, on clang's parser.
#pragma once

#include <compare>
#include <expected>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace twinrun::lint {

struct LintRequest {
  std::vector<std::filesystem::path> sources;
  /// A folder with a compile_commands.json. Without one, sources are parsed as C++23 with twinrun's own headers.
  std::optional<std::filesystem::path> build{};
};

struct Diagnostic {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string code;  ///< Such as "E3010".
  std::string message;

  auto operator<=>(const Diagnostic&) const = default;
};

/// The findings in order of position, each once. The error is for a person: clang-query is missing, or a source cannot
/// be read or does not compile. The command exits with 0 for no findings, 1 for some, and 2 for an error.
std::expected<std::vector<Diagnostic>, std::string> check(const LintRequest& request);

/// "file:line:column: error: message [code]", which editors can follow.
std::string to_text(const Diagnostic& finding);
/// {"ok": false, "findings": [{"file": ..., "line": ..., "column": ..., "code": ..., "message": ...}]}
std::string to_json(const std::vector<Diagnostic>& findings);

}  // namespace twinrun::lint
