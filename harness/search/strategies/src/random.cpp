#include "random.hpp"

namespace twinrun::strategies {

void UniformWalk::begin(const detail::World& world) {
  steps_left_ = Fair::first_step(world);
  world.allow_thinning(thinning_.next());
}

std::size_t UniformWalk::pick(const detail::World& world) {
  if (steps_left_ == 0) return fair_.pick(world);
  --steps_left_;
  return random_.below(world.enabled().size());
}

std::size_t UniformWalk::choose(const detail::World& world, const detail::Choice& choice) {
  return steps_left_ == 0 ? fair_.choose(world, choice) : random_.below(choice.options);
}

}  // namespace twinrun::strategies
