#include <algorithm>
#include <span>

#include <twinrun/reports/failure.hpp>

#include "text.hpp"

namespace twinrun::reports {
namespace {

constexpr auto check_names =
    std::to_array<std::string_view>({"identical", "legal", "allowed", "complete", "expect", "explore", "replay",
                                     "internals", "program", "watchdog", "contract"});
static_assert(check_names.size() == static_cast<std::size_t>(Check::contract) + 1);

constexpr std::size_t context_lines = 3;

std::vector<std::string> some_lines(const std::vector<std::string_view>& lines, std::size_t from, std::size_t to) {
  return {lines.begin() + from, lines.begin() + std::min(to, lines.size())};
}

}  // namespace

std::string_view to_string(Check check) { return check_names.at(static_cast<std::size_t>(check)); }
std::optional<Check> parse_check(std::string_view name) { return enumerator_called<Check>(check_names, name); }

std::optional<Difference> first_difference(std::string_view left_name, std::string_view left,
                                           std::string_view right_name, std::string_view right) {
  if (left == right) return std::nullopt;
  auto left_lines = split_lines(left);
  auto right_lines = split_lines(right);
  if (left_lines == right_lines) (left.size() < right.size() ? left_lines : right_lines).emplace_back("(no line end)");
  const std::size_t same = std::ranges::mismatch(left_lines, right_lines).in1 - left_lines.begin();
  return Difference{.left_name = std::string(left_name),
                    .right_name = std::string(right_name),
                    .line = same + 1,
                    .before = some_lines(left_lines, same - std::min(same, context_lines), same),
                    .left = some_lines(left_lines, same, same + context_lines),
                    .right = some_lines(right_lines, same, same + context_lines)};
}

}  // namespace twinrun::reports
