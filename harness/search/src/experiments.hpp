#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <twinrun/search/program.hpp>
#include <twinrun/search/schedule.hpp>

#include "mishaps.hpp"

namespace twinrun::search {

/// A run that outlasts its schedule by this much is taken for a livelock until the end, when the real limit decides.
inline constexpr std::uint64_t quick_livelock_steps = 5'000;

/// What a run took. Its schedule has names.
struct Taken {
  Schedule schedule;
  std::vector<Mishap> mishaps;
};

/// Runs variants of a failing schedule to see whether they fail alike, and counts what that costs.
class Experiments {
 public:
  /// `failing` is the schedule that gave `failure`.
  Experiments(const Program& program, const trace::Execution& failure, const Schedule& failing);

  /// Lets a Guide run `moves`, whose tasks are those of `names`. Any `mishaps` take the place of those in the moves.
  /// Nothing if the run does not fail alike. Of an endless run, only the guided steps are returned.
  std::optional<Taken> run(const Schedule& names, std::span<const Move> moves,
                           const std::vector<Mishap>* mishaps = nullptr);

  /// Lets `strategy` run for at most `limit` steps.
  std::optional<Taken> run(detail::Strategy& strategy, std::uint64_t limit,
                           const std::vector<Mishap>* mishaps = nullptr);

  bool is_endless() const { return failure_.endless || failure_.outcome.verdict == Verdict::livelock; }
  /// In steps, not in time, so that a budget gives the same result on every machine.
  std::uint64_t spent() const { return spent_; }
  /// From now on a task stops where its moves run out, and does not go on towards its end.
  void leave_tasks_unfinished() { finishes_tasks_ = false; }

 private:
  const Program& program_;
  const trace::Execution& failure_;
  std::uint64_t first_length_;
  bool has_mishaps_;
  std::uint64_t spent_ = 0;
  bool finishes_tasks_ = true;
};

}  // namespace twinrun::search
