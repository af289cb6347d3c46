// Partial-order sampling. Each pending step has a random priority, which it keeps until it is taken or a step that
// conflicts with it is. So a step can lose many times in a row, which under uniform picks it almost never does.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "tactic.hpp"

namespace twinrun::strategies {

class StepPriorities {
 public:
  void clear() { priorities_.clear(); }

  /// The option of the highest priority among those of the highest `tier`.
  template <class Tier>
  const Option& pick(const TacticInput& input, std::span<const Option> options, Tier tier) {
    if (priorities_.size() < 2 * input.world.tasks().size()) priorities_.resize(2 * input.world.tasks().size());
    const Option* best = nullptr;
    std::pair<std::int64_t, std::uint64_t> top;
    for (const Option& option : options) {
      std::uint64_t& priority = priorities_[option.actor()];
      if (priority == undrawn) priority = input.random.next() | 1;
      // The product gives each of a task's timers a priority of its own.
      const std::uint64_t turn = option.step->op == trace::Op::timer ? option.step->timer : 0;
      const std::pair<std::int64_t, std::uint64_t> rank{tier(option), priority * (turn * 0x9e3779b97f4a7c16 + 1)};
      if (best == nullptr || rank > top) {
        best = &option;
        top = rank;
      }
    }
    forget_conflicting(*best, options);
    return *best;
  }

 private:
  static constexpr std::uint64_t undrawn = 0;

  void forget_conflicting(const Option& taken, std::span<const Option> options);

  std::vector<std::uint64_t> priorities_;
};

}  // namespace twinrun::strategies
