#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include <twinrun/seeded/strategy.hpp>

namespace twinrun::search {

/// Passes on another strategy's decisions for one endless run, to find the loop that the run never leaves.
class LoopWatch final : public detail::Strategy {
 public:
  /// Both count steps.
  struct Loop {
    std::uint64_t start = 0;  ///< From here on, the run does only what it still does near its limit.
    std::uint64_t shown = 0;  ///< By here each task in the loop has been round it twice.
  };

  /// The loop is taken to start after `earliest` steps at the soonest.
  LoopWatch(detail::Strategy& source, std::uint64_t earliest) : source_(source), earliest_(earliest) {}

  void begin(const detail::World& world) override { source_.begin(world); }
  std::size_t pick(const detail::World& world) override;
  std::size_t choose(const detail::World& world, const detail::Choice& choice) override {
    return source_.choose(world, choice);
  }
  void end(const detail::World& world) override { source_.end(world); }

  Loop loop() const;

 private:
  struct Visit {
    detail::TaskIndex task;
    std::uint64_t site;  ///< An operation at a line.
  };

  detail::Strategy& source_;
  std::uint64_t earliest_;
  std::uint64_t steps_ = 0;
  std::vector<Visit> visits_;  ///< The steps from `earliest_` on, up to a limit.
  /// The last step at each site, and of each task. A task that has ended has 0.
  std::unordered_map<std::uint64_t, std::uint64_t> last_at_site_;
  std::vector<std::uint64_t> last_of_task_;
};

}  // namespace twinrun::search
