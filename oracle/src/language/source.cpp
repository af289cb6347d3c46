#include "source.hpp"

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

namespace twinrun::oracle {
namespace {

std::string_view line_of(std::string_view source, std::uint32_t line) {
  if (line == 0) return {};
  for (; line > 1; --line) {
    const std::size_t end = source.find('\n');
    if (end == std::string_view::npos) return {};
    source.remove_prefix(end + 1);
  }
  return source.substr(0, source.find('\n'));
}

/// The line around `column`, and a caret under it. Tabs are kept, so that the two line up at any tab width.
std::string excerpt(std::string_view line, std::uint32_t column) {
  constexpr std::uint32_t reach = 100;
  std::string shown;
  std::string margin;
  std::uint32_t at = 0;
  for (const char byte : line) {
    if (!continues_character(byte)) ++at;
    if (at + reach < column || at > column + reach) continue;
    const bool control = byte != '\t' && (static_cast<unsigned char>(byte) < ' ' || byte == '\x7f');
    shown += control ? '?' : byte;
    if (at < column && !continues_character(byte)) margin += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("\n  {}\n  {}^", shown, margin);
}

std::string render_error(std::string_view file, std::string_view source, Position position, std::string_view message) {
  if (position.line == 0) return fmt::format("{}: {}", file, message);
  return fmt::format("{}:{}:{}: {}{}", file, position.line, position.column, message,
                     excerpt(line_of(source, position.line), position.column));
}

/// How many bytes at the start of `text` are well-formed UTF-8.
std::size_t valid_prefix(std::string_view text) {
  const char* const end = text.data() + text.size();
  const char* at = text.data();
  while (at != end) {
    const char* next = at;
    if (boost::locale::utf::utf_traits<char>::decode(next, end) >= boost::locale::utf::incomplete) break;
    at = next;
  }
  return at - text.data();
}

Position end_of(std::string_view text) {
  const std::string_view last = text.substr(text.rfind('\n') + 1);
  const auto characters = std::ssize(last) - std::ranges::count_if(last, continues_character);
  return {static_cast<std::uint32_t>(std::ranges::count(text, '\n') + 1), static_cast<std::uint32_t>(characters + 1)};
}

}  // namespace

ScenarioError::ScenarioError(std::string file_name, std::string_view source, Position position, std::string text)
    : std::runtime_error(render_error(file_name, source, position, text)),
      file(std::move(file_name)),
      line(position.line),
      column(position.column),
      message(std::move(text)) {}

void refuse(const Scenario& scenario, Position position, std::string message) {
  throw ScenarioError(scenario.file, scenario.source, position, std::move(message));
}

void set_source(Scenario& scenario, std::string_view text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || text.contains('\0')) {
    refuse(scenario, {1, 1}, "the file is UTF-16 or not text at all; save it as UTF-8");
  }
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::string& source = scenario.source;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\r\n")) continue;
    source += text[at] == '\r' ? '\n' : text[at];
  }
  if (const std::size_t valid = valid_prefix(source); valid < source.size()) {
    source.resize(valid);
    refuse(scenario, end_of(source), "the text here is not UTF-8; save the file as UTF-8");
  }
}

std::string_view source_line(const Scenario& scenario, std::uint32_t line) { return line_of(scenario.source, line); }

Scenario load(const std::filesystem::path& path, const Limits& limits) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  // In pieces, since a pipe has no size and may have no end.
  for (std::array<char, 4096> piece{}; file && text.size() <= limits.file_size;) {
    file.read(piece.data(), piece.size());
    text.append(piece.data(), file.gcount());
  }
  if (file.fail() && !file.eof()) {
    const std::error_code cause(errno, std::generic_category());
    throw ScenarioError(path.string(), "", {}, "cannot read the file: " + cause.message());
  }
  return parse(text, path.string(), limits);
}

}  // namespace twinrun::oracle
