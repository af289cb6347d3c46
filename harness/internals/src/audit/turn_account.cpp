#include "turn_account.hpp"

#include <algorithm>

namespace twinrun::internals {

void TurnAccount::end_turn(p2::Handback::Why why, int used) {
  using enum p2::Handback::Why;
  constexpr int shortest_turn = 8;
  constexpr int heaviest_light_turn = 6;
  constexpr int light_turns_to_demotion = 3;

  work_to_return_ -= used;
  if (why == waits || why == suspends || work_to_return_ <= 0) {
    *this = TurnAccount();
    return;
  }
  const bool has_yielded = why == yielded;
  units_ = has_yielded && used < units_ ? std::max(units_ / 2, shortest_turn) : whole_turn;
  light_turns_ = has_yielded && used <= heaviest_light_turn ? light_turns_ + 1 : 0;
  is_demoted_ |= light_turns_ == light_turns_to_demotion;
  if (has_yielded || !is_demoted_) work_to_return_ = whole_turn;
}

}  // namespace twinrun::internals
