#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include <twinrun/strategies/explorer.hpp>

namespace twinrun::strategies {

struct ExhaustiveOptions {
  /// Try only one order of steps that commute. That relies on tasks sharing nothing but twinrun's objects.
  bool reduce = true;
  /// Leave out schedules that switch more often than this away from a task that could go on.
  std::optional<unsigned> preemptions{};
  /// What `twinrun::random` gives is drawn from this, once for all schedules.
  std::uint64_t seed = 0;
};

/// Tries every schedule, depth first: `while (!search.finished()) execute(...)`. It abandons a run that could only
/// repeat earlier ones. Such a run's verdict is `inconclusive`, and is to be ignored.
class Exhaustive final : public Explorer {
 public:
  explicit Exhaustive(const ExhaustiveOptions& options = {});
  ~Exhaustive() override;

  void begin(const detail::World& world) override;
  std::size_t pick(const detail::World& world) override;
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override;
  void end(const detail::World& world) override;

  bool finished() const override;
  /// Finished, with no run cut off, no schedule beyond the preemption bound, and no divergence.
  bool exhausted() const override;
  /// Some run grew past half the step limit, or past what the search can hold. It went on fairly, without branching.
  bool cut_off() const;
  bool diverged() const override;

 private:
  class Walk;
  std::unique_ptr<Walk> walk_;
};

}  // namespace twinrun::strategies
