#pragma once

#include <string>
#include <string_view>
#include <type_traits>

namespace twinrun::detail {

std::string quoted_text(std::string_view text);

/// How a value shows in a trace. Empty for a type that has no `trace_value` and might hold an address.
template <class T>
std::string value_text(const T& value) {
  if constexpr (requires { std::string(trace_value(value)); }) {
    return std::string(trace_value(value));
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(+value);
  } else if constexpr (std::is_enum_v<T>) {
    return std::to_string(+static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>) {
    return quoted_text(value);
  } else {
    return {};
  }
}

}  // namespace twinrun::detail
