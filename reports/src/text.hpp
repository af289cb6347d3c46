// Small things that every renderer needs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/terminal.hpp>

namespace twinrun::reports {

std::vector<std::string_view> split_lines(std::string_view text);

/// `text` with U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);
/// `printable` for a line of source: tabs become spaces, and a byte-order mark and the end of a CRLF go.
std::string printable_source(std::string_view line);
/// At most `columns` characters of valid UTF-8, ending in an ellipsis if some were cut.
std::string clipped(std::string text, std::size_t columns);
std::size_t width_of(std::string_view text);
std::string_view trimmed(std::string_view text);

/// Printable text as it stands in HTML or XML, in an element or a quoted attribute.
std::string markup_escaped(std::string_view text);
/// Any text, on one line, likewise.
std::string markup(std::string_view text);

/// 12,345
std::string grouped(std::uint64_t number);
/// "1 run", "2,000 runs"
std::string counted(std::uint64_t number, std::string_view noun);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

template <class Enum>
std::optional<Enum> enumerator_called(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace twinrun::reports
