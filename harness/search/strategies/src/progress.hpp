// Notices when a tactic keeps a task waiting while another goes round a loop, so that fair picks can take over.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "tactic.hpp"

namespace twinrun::strategies {

/// A task makes progress when it reaches a site for the first time in the run. A loop that makes new tasks or sites
/// would do so for ever, so this stops counting once the run has far outgrown the smallest so far.
class Progress {
 public:
  void begin(detail::Random& random);
  /// Before the survey hears of the step.
  void note(const TacticInput& input, const Option& option);
  void end(const detail::World& world);

  bool is_stalled() const { return steps_without_ > patience_ || is_crowded_; }
  bool is_overgrown() const { return arrivals_ > allowance_ || is_crowded_; }

 private:
  bool counts(const Site& site);

  std::array<std::uint64_t, 4096> reached_{};  ///< By run, task and site. A hash table that forgets.
  std::uint64_t runs_ = 0;
  std::optional<std::uint64_t> fewest_arrivals_;
  std::optional<std::size_t> fewest_tasks_;

  std::uint64_t patience_ = 0;
  std::uint64_t steps_without_ = 0;
  std::uint64_t allowance_ = 0;
  std::uint64_t arrivals_ = 0;    ///< Of a task at a site for the first time, and of new tasks.
  std::uint64_t late_sites_ = 0;  ///< First reached when the run was overgrown.
  bool is_crowded_ = false;       ///< It is on its way to the task limit.
};

/// `picked`, unless that is a `spawn`: then nearly always some other step, if there is one.
std::size_t seldom_spawn(const detail::World& world, std::size_t picked);

}  // namespace twinrun::strategies
