#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "budget.hpp"

namespace twinrun::internals {

/// Checks that a worker with no neighbour shares its turns among the levels as docs/internals.md says.
class LevelShares {
 public:
  static constexpr std::uint64_t period = 16;

  void add(p2::Level level) { ++ready_[std::to_underlying(level)]; }
  void remove(p2::Level level) { --ready_[std::to_underlying(level)]; }
  /// Before that task is removed. Says which level has had too little, if any.
  std::optional<std::string> give_turn(p2::Level level);

 private:
  using Counts = std::array<std::size_t, 4>;
  struct Turn {
    p2::Level given_to;
    Counts ready;
  };

  Counts ready_{};
  std::deque<Turn> latest_;  ///< One period at most.
};

std::string text_of(p2::Level level);

}  // namespace twinrun::internals
