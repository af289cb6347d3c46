#include "text.hpp"

#include <boost/locale/utf.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace twinrun::reports {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

}  // namespace

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string valid_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string valid;
  while (!text.empty()) {
    auto next = text.begin();
    const bool is_valid = utf::utf_traits<char>::decode(next, text.end()) < utf::incomplete;
    valid += is_valid ? std::string_view(text.begin(), next) : "\uFFFD";
    text.remove_prefix(is_valid ? next - text.begin() : 1);
  }
  return valid;
}

std::string printable(std::string_view text) {
  const std::string valid = valid_utf8(text);
  std::string shown;
  for (std::size_t at = 0; at < valid.size(); ++at) {
    const std::string_view rest = std::string_view(valid).substr(at);
    const auto byte = [&](std::size_t offset) { return static_cast<unsigned char>(rest[offset]); };
    if (byte(0) < 0x20 || byte(0) == 0x7f) {
      shown += byte(0) == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte(0));
    } else if (byte(0) == 0xc2 && byte(1) < 0xa0) {  // Terminals obey these too.
      shown += fmt::format("\\u{:04x}", byte(1));
      at += 1;
    } else if (rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF")) {  // XML forbids them.
      shown += "\uFFFD";
      at += 2;
    } else {
      shown += rest.front();
    }
  }
  return shown;
}

std::string printable_source(std::string_view line) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string spaced;
  for (const char letter : line) letter == '\t' ? spaced += "  " : spaced += letter;
  return printable(spaced);
}

std::string clipped(std::string text, std::size_t columns) {
  if (width_of(text) <= columns) return text;
  std::size_t end = 0;
  for (std::size_t kept = 0; !starts_character(text[end]) || ++kept < columns;) ++end;
  text.resize(end);
  return text + "…";
}

std::size_t width_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::string markup_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").contains(letter)) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string markup(std::string_view text) { return markup_escaped(printable(text)); }

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::format("{}", fmt::join(parts, separator));
}

}  // namespace twinrun::reports
