#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace twinrun::lint {

/// A matcher binds the node at fault under the rule's name, and may bind a "type".
struct LintRule {
  std::string_view name;
  std::string_view code;
  /// `{name}` is the identifier at the node, `{text}` the node as printed, and `{type}` the type.
  std::string_view message;
  std::string_view matcher;
};

std::span<const LintRule> rules();

/// The clang-query commands that define what the rules refer to, and then match each rule.
std::vector<std::string> query_commands();

}  // namespace twinrun::lint
