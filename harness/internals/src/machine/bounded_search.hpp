#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <vector>

#include <twinrun/backend/random.hpp>

#include "strategy.hpp"

namespace twinrun::internals {

/// Every schedule with at most `bound` preemptions, depth first, one in each run. Time passes only when all threads
/// wait, or at the price of a preemption.
///
/// Preempting a thread before a step gives the same executions as preempting it after, if the step commutes with all
/// that the others then do until it goes on. The search has tried the later point first, so it knows what they do, and
/// skips the earlier one.
class BoundedSearch final : public ThreadStrategy {
 public:
  enum class Reduction : bool { off, on };

  explicit BoundedSearch(unsigned bound, Reduction reduction = Reduction::on) : bound_(bound), reduction_(reduction) {}

  std::size_t pick(const SwitchPoint& point) override;
  std::chrono::nanoseconds tick() const override { return std::chrono::microseconds(position_ < horizon ? 0 : 1); }
  /// After a run: prepares the next, or returns false if there is none.
  bool advance();
  /// Whether the same decisions have led to different states, which makes the search worthless.
  bool diverged() const { return diverged_; }
  /// Whether some run was so long that its later steps were not searched.
  bool cut_short() const { return cut_short_; }

 private:
  /// Objects may share a place in it, which only makes the search longer.
  class Footprint {
   public:
    void add(Access access);
    bool commutes_with(Access access) const;

   private:
    static constexpr std::size_t places = 1024;
    std::bitset<places> touched_;
    std::bitset<places> written_;
  };

  struct Decision {
    Access next;  ///< Of the first option.
    std::uint32_t options;
    std::uint32_t free_options;  ///< How many of the first cost no preemption.
    std::uint32_t chosen;
    bool can_go_on;
  };

  struct Preemption {
    std::size_t position;   ///< In the path.
    Footprint meanwhile{};  ///< What the others do while the thread is out, in all runs so far that preempt it there.
    std::optional<ThreadId> out{};
  };

  /// A thread that spins never ends unless it is preempted, so after this many steps the threads take turns.
  static constexpr std::size_t horizon = 10'000;
  std::size_t take_turns(const SwitchPoint& point);

  unsigned bound_;
  Reduction reduction_;
  std::vector<Decision> path_;
  std::vector<Preemption> preemptions_;
  std::size_t position_ = 0;
  bool diverged_ = false;
  bool cut_short_ = false;
  detail::Random turns_{0};
};

}  // namespace twinrun::internals
