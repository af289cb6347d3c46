#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <set>

#include <twinrun/lint/lint.hpp>
#include <twinrun/reports/json.hpp>

#include "clang_query.hpp"
#include "rules.hpp"

namespace twinrun::lint {
namespace {

namespace fs = std::filesystem;

/// With the headers installed beside this program, or else those of the tree that it was built from.
std::vector<std::string> default_flags() {
  std::vector<std::string> flags = {"-xc++", "-std=c++23"};
  std::error_code ignored;
  const fs::path installed = fs::read_symlink("/proc/self/exe", ignored).parent_path() / TWINRUN_INSTALLED_HEADERS;
  if (fs::exists(installed / "twinrun/twinrun.hpp", ignored)) {
    flags.push_back("-I" + installed.lexically_normal().string());
    return flags;
  }
  const fs::path tree = TWINRUN_SOURCE_TREE;
  flags.push_back("-I" + (tree / "shared/include").string());
  for (const char* parent : {"shared", "harness"}) {
    for (const fs::directory_entry& part : fs::directory_iterator(tree / parent, ignored)) {
      if (part.is_directory()) flags.push_back("-I" + (part.path() / "include").string());
    }
  }
  return flags;
}

std::string source_line(const MatchedNode& node) {
  std::ifstream file(node.file);
  std::string line;
  for (unsigned number = 0; number < node.line; ++number) std::getline(file, line);
  return line;
}

/// A capture is a field with no name, so the name has to come from the source.
std::string identifier_at(const std::string& line, unsigned column) {
  const auto is_part = [](unsigned char byte) { return std::isalnum(byte) || byte == '_' || byte >= 0x80; };
  const auto from = line.begin() + std::min<std::ptrdiff_t>(column - 1, std::ssize(line));
  const auto start = std::find_if(from, line.end(), is_part);
  return {start, std::find_if_not(start, line.end(), is_part)};
}

std::optional<Diagnostic> finding_of(const Match& match) {
  for (const LintRule& rule : rules()) {
    const auto bound = match.find(rule.name);
    if (bound == match.end()) continue;
    const MatchedNode& node = bound->second;
    const std::string line = source_line(node);
    if (line.contains(fmt::format("twinrun: allow {}", rule.code))) return std::nullopt;
    const auto type = match.find("type");
    return Diagnostic{
        node.file, node.line, node.column, std::string(rule.code),
        fmt::format(fmt::runtime(rule.message), fmt::arg("name", identifier_at(line, node.column)),
                    fmt::arg("text", node.text), fmt::arg("type", type == match.end() ? "" : type->second.text))};
  }
  return std::nullopt;
}

std::optional<std::string> fault_in(const LintRequest& request) {
  std::error_code ignored;
  if (request.sources.empty()) return "there is no source to lint";
  for (const fs::path& source : request.sources) {
    if (fs::is_directory(source, ignored)) return fmt::format("{} is a folder: name the files in it", source.string());
    if (!std::ifstream(source)) {
      return fmt::format("cannot read {}: {}", source.string(), std::generic_category().message(errno));
    }
  }
  if (request.build && !fs::exists(*request.build / "compile_commands.json", ignored)) {
    return fmt::format("{} has no compile_commands.json: configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                       request.build->string());
  }
  return std::nullopt;
}

}  // namespace

std::expected<std::vector<Diagnostic>, std::string> check(const LintRequest& request) {
  if (auto fault = fault_in(request)) return std::unexpected(std::move(*fault));
  const std::vector<std::string> commands = query_commands();
  const std::vector<std::string> flags = default_flags();
  std::set<Diagnostic> findings;  // A header's or a template's come up many times.
  for (const fs::path& source : request.sources) {
    const auto matches = run_clang_query(commands, source, request.build, flags);
    if (!matches) return std::unexpected(matches.error());
    for (const Match& match : *matches) {
      auto finding = finding_of(match);
      if (!finding) continue;
      if (std::error_code ignored; fs::equivalent(finding->file, source, ignored)) finding->file = source;
      findings.insert(std::move(*finding));
    }
  }
  return std::vector(findings.begin(), findings.end());
}

std::string to_text(const Diagnostic& finding) {
  return fmt::format("{}:{}:{}: error: {} [{}]", finding.file, finding.line, finding.column, finding.message,
                     finding.code);
}

std::string to_json(const std::vector<Diagnostic>& findings) {
  using reports::json_quote;
  std::string items;
  for (const Diagnostic& finding : findings) {
    items += fmt::format(R"({}{{"file":{},"line":{},"column":{},"code":{},"message":{}}})", items.empty() ? "" : ",",
                         json_quote(finding.file), finding.line, finding.column, json_quote(finding.code),
                         json_quote(finding.message));
  }
  return fmt::format(R"({{"ok":{},"findings":[{}]}})", findings.empty(), items);
}

}  // namespace twinrun::lint
