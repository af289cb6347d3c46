#pragma once

#include <twinrun/backend/random.hpp>
#include <twinrun/seeded/strategy.hpp>

namespace twinrun::launch {

/// Picks uniformly among what is enabled. This is the schedule that a plain seed stands for.
class RandomStrategy final : public detail::Strategy {
 public:
  explicit RandomStrategy(std::uint64_t seed) : random_(seed) {}

  std::size_t pick(const detail::World& world) override { return random_.below(world.enabled().size()); }
  std::size_t choose(const detail::World&, const detail::Choice& choice) override {
    return random_.below(choice.options);
  }

 private:
  detail::Random random_;
};

}  // namespace twinrun::launch
