// Small things that every renderer needs.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace twinrun::reports {

std::vector<std::string_view> split_lines(std::string_view text);

template <class Enum>
std::optional<Enum> enumerator_called(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace twinrun::reports
