// Hunts for cycles of locks. Tasks wait before a lock inside which another was seen to be taken, until all have
// gathered; then each takes its outer lock before any takes an inner one. Without nested locks this is `pos`.
#include <algorithm>
#include <vector>

#include "pos.hpp"

namespace twinrun::strategies {
namespace {

class LockNests final : public Tactic {
 public:
  void begin(const TacticInput& input) override {
    priorities_.clear();
    held_.clear();
    gathers_ = input.random.below(4) != 0;
  }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    held_.resize(input.world.tasks().size());
    return priorities_.pick(input, options, [&](const Option& option) {
      if (!takes_lock(option)) return 0;
      if (!held_[option.step->task].empty()) return -2;
      return gathers_ && option.site < is_outer_.size() && is_outer_[option.site] ? -1 : 0;
    });
  }

  void taking(const TacticInput& input, const Option& option) override {
    held_.resize(input.world.tasks().size());
    std::vector<Held>& held = held_[option.step->task];
    if (takes_lock(option)) {
      if (!held.empty()) mark_outer(held.back().site);
      held.push_back({option.step->object, option.site});
    } else if (option.step->op == trace::Op::unlock || option.step->op == trace::Op::read_unlock) {
      const auto found = std::ranges::find(held, option.step->object, &Held::lock);
      if (found != held.end()) held.erase(found);
    }
  }

 private:
  struct Held {
    detail::ObjectIndex lock;
    SiteId site;
  };

  static bool takes_lock(const Option& option) {
    return option.step->op == trace::Op::lock || option.step->op == trace::Op::read_lock;
  }

  void mark_outer(SiteId site) {
    if (is_outer_.size() <= site) is_outer_.resize(site + 1);
    is_outer_[site] = true;
  }

  std::vector<bool> is_outer_;           ///< By site.
  std::vector<std::vector<Held>> held_;  ///< By task.
  bool gathers_ = true;
  StepPriorities priorities_;
};

}  // namespace

std::unique_ptr<Tactic> make_lock_nests() { return std::make_unique<LockNests>(); }

}  // namespace twinrun::strategies
