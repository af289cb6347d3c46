#pragma once

#include <cstdint>

#include <twinrun/strategies/explorer.hpp>
#include <twinrun/strategies/fair.hpp>

namespace twinrun::strategies {

/// A uniform pick among the steps that can be taken. It learns nothing, so a step costs the same however many there
/// are.
class UniformWalk final : public Explorer {
 public:
  explicit UniformWalk(std::uint64_t seed) : random_(seed), fair_(random_.next()), thinning_(~seed) {}

  void begin(const detail::World& world) override;
  std::size_t pick(const detail::World& world) override;
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override;

 private:
  detail::Random random_;
  Fair fair_;
  detail::Random thinning_;
  std::uint64_t steps_left_ = 0;  ///< Before the run turns fair.
};

}  // namespace twinrun::strategies
