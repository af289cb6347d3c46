#include "level_shares.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace twinrun::internals {

std::string text_of(p2::Level level) {
  constexpr std::array names = {"high", "normal", "low", "background"};
  return names.at(std::to_underlying(level));
}

std::optional<std::string> LevelShares::give_turn(p2::Level given_to) {
  constexpr Counts own_turns = {9, 4, 2, 1};
  latest_.push_back({given_to, ready_});
  if (latest_.size() > period) latest_.pop_front();
  if (latest_.size() < period) return std::nullopt;

  // The most urgent level also gets the turns of each level that has no task.
  bool is_most_urgent = true;
  const auto turns_ready = [&](std::size_t level) -> std::size_t {
    return std::ranges::count_if(latest_, [&](const Turn& turn) { return turn.ready[level] > 0; });
  };
  for (std::size_t level = 0; level < own_turns.size(); ++level) {
    std::size_t due = own_turns[level];
    for (std::size_t other = 0; other < own_turns.size(); ++other) {
      if (is_most_urgent && turns_ready(other) == 0) due += own_turns[other];
    }
    const std::size_t given = std::ranges::count(latest_, static_cast<p2::Level>(level), &Turn::given_to);
    if (turns_ready(level) == period && given < due) {
      return fmt::format("the {} level had a task all along, and got {} of {} turns in place of {}",
                         text_of(static_cast<p2::Level>(level)), given, period, due);
    }
    is_most_urgent &= turns_ready(level) == 0;
  }
  return std::nullopt;
}

}  // namespace twinrun::internals
