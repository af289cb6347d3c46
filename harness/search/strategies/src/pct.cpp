// Probabilistic concurrency testing. Tasks have random priorities and the highest runs, except that at a few random
// points the running task drops below all others.
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "site_rotation.hpp"

namespace twinrun::strategies {
namespace {

class TaskPriorities : public Tactic {
 public:
  const Option& pick(const TacticInput& input, std::span<const Option> options) final {
    while (priorities_.size() < 2 * input.world.tasks().size()) {
      priorities_.push_back(draw_priority(input, priorities_.size() / 2));
    }
    for (;;) {
      const Option& top =
          *std::ranges::max_element(options, {}, [&](const Option& option) { return priorities_[option.actor()]; });
      if (!use_change_point(input, top)) return top;
      priorities_[top.actor()] = --lowest_;
    }
  }

 protected:
  void forget_priorities() {
    priorities_.clear();
    lowest_ = 0;
  }

 private:
  /// Not negative.
  virtual std::int64_t draw_priority(const TacticInput& input, detail::TaskIndex task) = 0;
  virtual bool use_change_point(const TacticInput& input, const Option& option) = 0;

  std::vector<std::int64_t> priorities_;
  std::int64_t lowest_ = 0;
};

/// As published, at depth 3: two points, spread evenly over the steps of the run before.
class Pct final : public TaskPriorities {
 public:
  void begin(const TacticInput& input) override {
    forget_priorities();
    points_ = {input.random.below(steps_ + 1), input.random.below(steps_ + 1)};
    steps_ = 0;
  }

  void taking(const TacticInput& input, const Option& option) override {
    steps_ += input.survey[option.site].quiet ? 0 : 1;
  }

 private:
  std::int64_t draw_priority(const TacticInput& input, detail::TaskIndex /*task*/) override {
    return static_cast<std::int64_t>(input.random.next() >> 1);
  }

  bool use_change_point(const TacticInput& /*input*/, const Option& /*option*/) override {
    return std::erase(points_, steps_) != 0;
  }

  std::vector<std::uint64_t> points_;
  std::uint64_t steps_ = 0;
};

/// The points are spread evenly over sites, so that a line that runs once is as likely as one that runs a thousand
/// times. In half of the runs, tasks that one place spawned stay together in the order.
class PctBySite final : public TaskPriorities {
 public:
  void begin(const TacticInput& input) override {
    forget_priorities();
    grouped_ = input.random.below(2) == 0;
    groups_.clear();
    points_.clear();
    const auto sites = input.survey.loud_sites();
    for (std::uint64_t left = sites.empty() ? 0 : 1 + input.random.below(3); left > 0; --left) {
      const SiteId site = sites[input.random.below(sites.size())];
      points_.emplace_back(site, draw_occurrence(input.random, input.survey[site].most));
    }
  }

 private:
  std::int64_t draw_priority(const TacticInput& input, detail::TaskIndex task) override {
    const std::uint64_t own = input.random.next() >> 1;
    if (!grouped_) return static_cast<std::int64_t>(own);
    auto group = std::ranges::find(groups_, input.survey.group_of(task), &Group::first);
    if (group == groups_.end()) group = groups_.emplace(group, input.survey.group_of(task), own >> 32 << 32);
    return static_cast<std::int64_t>(group->second | (own & UINT32_MAX));
  }

  bool use_change_point(const TacticInput& input, const Option& option) override {
    return std::erase(points_, Point{option.site, input.survey[option.site].count}) != 0;
  }

  using Group = std::pair<std::uint64_t, std::uint64_t>;  // A spawn place, and the upper half of its priorities.
  using Point = std::pair<SiteId, std::uint64_t>;         // A site, and how often it has run by then.
  bool grouped_ = false;
  std::vector<Group> groups_;
  std::vector<Point> points_;
};

}  // namespace

std::unique_ptr<Tactic> make_pct() { return std::make_unique<Pct>(); }
std::unique_ptr<Tactic> make_pct_by_site() { return std::make_unique<PctBySite>(); }

}  // namespace twinrun::strategies
