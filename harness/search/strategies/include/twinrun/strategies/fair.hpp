#pragma once

#include <cstddef>
#include <cstdint>

#include <twinrun/backend/random.hpp>
#include <twinrun/seeded/strategy.hpp>

namespace twinrun::strategies {

/// Lets a program end if it can. Uniform picks alone would not do: a retry loop may need a stretch in which no timer
/// fires, or in which no other task interferes. So it changes among these rules, in spells of random length.
class Fair final : public detail::Strategy {
 public:
  explicit Fair(std::uint64_t seed) : random_(seed) {}

  /// Where a strategy that samples hands the rest of a run over to this one.
  static std::uint64_t first_step(const detail::World& world) { return world.step_limit() / 4; }

  std::size_t pick(const detail::World& world) override;
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override;

 private:
  enum class PickRule : std::uint8_t { uniform, without_timers, one_task };

  detail::Random random_;
  PickRule rule_ = PickRule::uniform;
  std::uint64_t spell_left_ = 16;
  detail::TaskIndex last_task_ = 0;
};

}  // namespace twinrun::strategies
