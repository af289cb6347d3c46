#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <twinrun/seam/strategy.hpp>

namespace twinrun::detail {

class Timer;

/// The enabled steps, with constant-time changes. Whoever offers one keeps a ticket, which this class keeps equal to
/// the step's position, or to `no_index` while it is not offered.
class Offers {
 public:
  Offers() {
    steps_.reserve(usual_count);
    sources_.reserve(usual_count);
  }

  void add(std::uint32_t& ticket, const Step& step, Timer* timer = nullptr) {
    if (ticket != no_index) return;
    ticket = static_cast<std::uint32_t>(steps_.size());
    steps_.push_back(step);
    sources_.push_back({&ticket, timer});
  }

  void withdraw(std::uint32_t& ticket) noexcept {
    if (ticket == no_index) return;
    steps_[ticket] = steps_.back();
    sources_[ticket] = sources_.back();
    *sources_.back().ticket = ticket;
    steps_.pop_back();
    sources_.pop_back();
    ticket = no_index;
  }

  std::span<const Step> steps() const { return steps_; }
  /// Null if that step is a task's.
  Timer* timer_at(std::size_t position) const { return sources_[position].timer; }

 private:
  static constexpr std::size_t usual_count = 8;
  struct Source {
    std::uint32_t* ticket;
    Timer* timer;
  };

  std::vector<Step> steps_;
  std::vector<Source> sources_;
};

}  // namespace twinrun::detail
