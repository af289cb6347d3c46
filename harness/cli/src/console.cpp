#include "console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <ranges>
#include <system_error>
#include <utility>

namespace twinrun::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0 && variable("TERM") != "dumb"; }

std::chrono::duration<double> line_interval() {
  static const double seconds = [] {
    const std::string_view text = variable("TWINRUN_PROGRESS_SECONDS");
    double value = 10;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }();
  return std::chrono::duration<double>(seconds);
}

void write_to_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

reports::Style Console::style_of(std::FILE* stream) {
  return {.colour = is_terminal(stream) && variable("NO_COLOR").empty()};
}

void Console::write(std::string_view text) {
  end_progress();
  has_written_ = true;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void Console::note(std::string_view line) {
  end_progress();
  write_to_stderr(reports::printable(line) + '\n');
}

void Console::explain(const reports::Failure& failure) {
  end_progress();
  write_to_stderr(reports::to_text(failure, style_of(stderr)));
}

void Console::error(std::string_view message) {
  for (const auto line : std::views::split(message, '\n')) note(std::string_view(line.begin(), line.end()));
  if (!json_ || std::exchange(has_written_, true)) return;
  std::puts(fmt::format(R"({{"ok":false,"error":{}}})", reports::json_quote(message)).c_str());
  std::fflush(stdout);
}

void Console::progress(double share, std::string_view text) {
  using namespace std::chrono_literals;
  const bool draws = is_terminal(stderr);
  const auto now = std::chrono::steady_clock::now();
  if (now - last_progress_ < (draws ? 100ms : line_interval())) return;
  last_progress_ = now;
  share = std::clamp(share, 0.0, 1.0);
  if (!draws) return note(fmt::format("{:3.0f}% {}", 100 * share, text));
  constexpr int bar_width = 24;
  const int filled = static_cast<int>(share * bar_width);
  // Wrapping is off while it is drawn, since a line that wrapped could not be erased.
  write_to_stderr(fmt::format("\r\x1b[K\x1b[?7l[{:#<{}}{:.<{}}] {}\x1b[?7h", "", filled, "", bar_width - filled,
                              reports::printable(text)));
  has_bar_ = true;
}

void Console::end_progress() {
  if (std::exchange(has_bar_, false)) write_to_stderr("\r\x1b[K");
}

}  // namespace twinrun::cli
