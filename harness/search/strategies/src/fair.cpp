#include <twinrun/strategies/fair.hpp>

namespace twinrun::strategies {

std::size_t Fair::pick(const detail::World& world) {
  if (--spell_left_ == 0) {
    rule_ = static_cast<PickRule>(random_.below(3));
    // Each doubling of the length is half as likely, so every scale gets the same share of the steps.
    spell_left_ = 8;
    while (spell_left_ < 4096 && random_.below(2) == 0) spell_left_ *= 2;
  }
  const auto enabled = world.enabled();
  const std::size_t first = random_.below(enabled.size());
  std::size_t picked = first;
  if (rule_ == PickRule::one_task) {
    if (const std::uint32_t own = world.position_of(last_task_); own != detail::no_index) picked = own;
  }
  while (rule_ == PickRule::without_timers && enabled[picked].op == trace::Op::timer) {
    picked = (picked + 1) % enabled.size();
    if (picked == first) break;
  }
  last_task_ = enabled[picked].task;
  return picked;
}

std::size_t Fair::choose(const detail::World& /*world*/, const detail::Choice& choice) {
  if (choice.kind == detail::Choice::Kind::mishap && rule_ != PickRule::uniform) return 0;
  return random_.below(choice.options);
}

}  // namespace twinrun::strategies
