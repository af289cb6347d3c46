// Colour for a terminal.
#pragma once

#include <fmt/color.h>

#include <string>
#include <string_view>

#include <twinrun/reports/terminal.hpp>

namespace twinrun::reports {

struct Paint {
  Style style;

  std::string operator()(fmt::text_style look, std::string_view text) const {
    return style.colour && !text.empty() ? fmt::format(look, "{}", text) : std::string(text);
  }
  std::string bold(std::string_view text) const { return (*this)(fmt::emphasis::bold, text); }
  std::string faint(std::string_view text) const { return (*this)(fmt::emphasis::faint, text); }
  std::string as(CheckStatus status, std::string_view text) const {
    using enum fmt::terminal_color;
    const auto colour = status == CheckStatus::failed ? red : status == CheckStatus::passed ? green : yellow;
    return (*this)(fmt::fg(colour) | fmt::emphasis::bold, text);
  }
};

}  // namespace twinrun::reports
