#include "console.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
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

bool is_terminal(int stream) { return isatty(stream) != 0 && variable("TERM") != "dumb"; }

std::chrono::duration<double> line_interval() {
  static const double seconds = [] {
    const std::string_view text = variable("TWINRUN_PROGRESS_SECONDS");
    double value = 10;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }();
  return std::chrono::duration<double>(seconds);
}

reports::Style style_of(int stream) { return {.colour = is_terminal(stream) && variable("NO_COLOR").empty()}; }

unsigned columns_of(int terminal) {
  winsize size{};
  return ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

}  // namespace

Console::Console() : errors_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO)), draws_(is_terminal(errors_)) {}

reports::Style Console::output_style() { return style_of(STDOUT_FILENO); }

void Console::write(std::string_view text) {
  end_progress();
  has_written_ = true;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void Console::note(std::string_view line) {
  end_progress();
  write_error(reports::printable(line) + '\n');
}

void Console::explain(const reports::Failure& failure) {
  end_progress();
  write_error(reports::to_text(failure, style_of(errors_)));
}

void Console::error(std::string_view message) {
  for (const auto line : std::views::split(message, '\n')) note(std::string_view(line.begin(), line.end()));
  if (!json_ || std::exchange(has_written_, true)) return;
  std::puts(fmt::format(R"({{"ok":false,"error":{}}})", reports::json_quote(message)).c_str());
  std::fflush(stdout);
}

void Console::progress(double share, std::string_view text) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_progress_ < (draws_ ? (bar_width_ == 0 ? 0ms : 100ms) : line_interval())) return;
  last_progress_ = now;
  share = std::clamp(share, 0.0, 1.0);
  if (!draws_) return note(fmt::format("{:3.0f}% {}", 100 * share, text));
  constexpr int cells = 24;
  const int filled = static_cast<int>(share * cells);
  // A line that wrapped could not be drawn over.
  bar_width_ = columns_of(errors_) - 1;
  const std::string bar = fmt::format("[{:#<{}}{:.<{}}] {}", "", filled, "", cells - filled, reports::printable(text));
  write_error(fmt::format("\r{:<{}.{}}", bar, bar_width_, bar_width_));
}

void Console::end_progress() {
  if (bar_width_ != 0) write_error(fmt::format("\r{:{}}\r", "", std::exchange(bar_width_, 0)));
}

void Console::write_error(std::string_view text) const {
  for (ssize_t written = 0; !text.empty() && (written = ::write(errors_, text.data(), text.size())) > 0;) {
    text.remove_prefix(written);
  }
}

}  // namespace twinrun::cli
