#pragma once

#include <locale>
#include <sstream>
#include <string_view>

#include <twinrun/location.hpp>

namespace twinrun {

/// One line of observable output. Lines of different tasks never mix.
void print_line(std::string_view line, Location where = {});

/// `print_line` of the values, written with `<<` and joined by spaces.
template <class... T>
void print(const T&... values) {
  std::ostringstream line;
  line.imbue(std::locale::classic());
  [[maybe_unused]] const char* separator = "";
  ((line << separator << values, separator = " "), ...);
  print_line(line.view(), {"", 0});
}

}  // namespace twinrun
