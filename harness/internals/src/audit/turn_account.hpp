#pragma once

#include "coroutine.hpp"

namespace twinrun::internals {

/// What a task's past turns have earned it. It is written from docs/internals.md, and shares nothing with p2::Budget.
class TurnAccount {
 public:
  void end_turn(p2::Handback::Why why, int used);

  int units_due() const { return units_; }
  bool is_demoted() const { return is_demoted_; }

 private:
  static constexpr int whole_turn = 64;

  int units_ = whole_turn;
  int light_turns_ = 0;
  bool is_demoted_ = false;
  int work_to_return_ = whole_turn;  ///< What a demoted task has yet to do with no yield.
};

}  // namespace twinrun::internals
