// A latch, a barrier and a wait for a signal are built on other primitives, and a trace has the steps of those. The
// labels of their objects say what they belong to, so that a report can use the words that the user wrote.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace twinrun::trace {

/// The label of a latch's or a barrier's count is this, and then the label of the whole.
inline constexpr std::string_view count_of = "count of ";

/// `latch 'ready'`. One that has no name is `latch (pool.cpp:12)`.
inline std::string composite_label(std::string_view kind, std::string_view name) {
  return std::string(kind).append(" '").append(name).append("'");
}

/// The label of the whole, if `label` is that of a count, and otherwise `label`.
inline std::string_view whole_of(std::string_view label) {
  return label.starts_with(count_of) ? label.substr(count_of.size()) : label;
}

/// "latch", "barrier" or "signal", or nothing if `label` is that of no part of one.
inline std::string_view composite_kind(std::string_view label) {
  constexpr auto kinds = std::to_array<std::string_view>({"latch", "barrier", "signal"});
  const std::string_view whole = whole_of(label);
  const std::string_view kind = whole.substr(0, whole.find(' '));
  const std::string_view rest = whole.substr(kind.size());
  return std::ranges::count(kinds, kind) != 0 && (rest.starts_with(" '") || rest.starts_with(" (")) ? kind : "";
}

}  // namespace twinrun::trace
