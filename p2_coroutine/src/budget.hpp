#pragma once

#include <algorithm>
#include <cstdint>

#include <twinrun/backend/faults.hpp>
#include <twinrun/backend/schedulable.hpp>

namespace twinrun::p2 {

/// The ready queues, most urgent first. The first three are the priorities.
enum class Level : std::uint8_t { high, normal, low, background };
inline constexpr unsigned level_count = 4;

/// What a task's past turns earn it: a task that does little but yield gets shorter turns, and then fewer.
class Budget {
 public:
  /// The units of its next turn: 64, halved by each early yield in a row, down to 8.
  int allowance() const { return detail::full_budget >> early_yields_; }

  Level level(Priority priority) const { return demoted() ? Level::background : static_cast<Level>(priority); }

  void blocked() { *this = Budget(); }

  /// Its turn ended for any reason but blocking or a yield.
  void worked(int used) {
    since_yield_ += used;
    early_yields_ = 0;
    if (!demoted() || since_yield_ >= detail::full_budget) blocked();
  }

  void yielded(int used) {
    if (since_yield_ + used >= detail::full_budget) return blocked();
    since_yield_ = 0;
    early_yields_ = used < allowance() ? std::min(early_yields_ + 1, most_halvings) : 0;
    if (!demoted()) light_turns_ = 10 * used < detail::full_budget ? light_turns_ + 1 : 0;
  }

 private:
  static constexpr int most_halvings = 3;
  static constexpr int light_turns_to_demote = 3;

  bool demoted() const { return light_turns_ == light_turns_to_demote && !planted(detail::Fault::starvation); }

  int early_yields_ = 0;
  int light_turns_ = 0;
  int since_yield_ = 0;
};

}  // namespace twinrun::p2
