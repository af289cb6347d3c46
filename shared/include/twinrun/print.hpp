#pragma once

#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include <twinrun/location.hpp>

namespace twinrun {

namespace detail {

template <class... T>
std::string joined_line(const T&... values) {
  std::ostringstream line;
  line.imbue(std::locale::classic());
  [[maybe_unused]] const char* separator = "";
  ((line << separator << values, separator = " "), ...);
  return std::move(line).str();
}

bool keeps_notes() noexcept;
void keep_note(std::string text);

}  // namespace detail

/// One line of observable output. Lines of different tasks never mix.
void print_line(std::string_view line, Location where = {});

/// `print_line` of the values, written with `<<` and joined by spaces.
template <class... T>
void print(const T&... values) {
  print_line(detail::joined_line(values...), {"", 0});
}

/// A line for whoever reads a failure, where it shows among the steps. It is no step and no output, so adding one keeps
/// a replay valid. Except in the run that a report is made from, it does nothing, and does not even write the values.
template <class... T>
void note(const T&... values) {
  if (detail::keeps_notes()) [[unlikely]]
    detail::keep_note(detail::joined_line(values...));
}

}  // namespace twinrun
