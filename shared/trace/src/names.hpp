#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

namespace twinrun::trace {

/// `names` lists the enumerators of `Enum` in order.
template <class Enum>
std::optional<Enum> enumerator_named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace twinrun::trace
