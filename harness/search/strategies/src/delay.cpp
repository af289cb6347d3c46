// Holds every task that reaches one operation in the source until nothing else can move. That opens the window before
// the operation as wide as it goes, in all tasks at once. Each operation gets its turn before any gets a second.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "pos.hpp"
#include "site_rotation.hpp"

namespace twinrun::strategies {
namespace {

class Delay final : public Tactic {
 public:
  bool times_interruptions() const override { return true; }

  void begin(const TacticInput& input) override {
    priorities_.clear();
    holds_.clear();
    const auto sites = input.survey.loud_sites();
    if (sites.empty()) return;
    const auto [site, is_first_turn] = rotation_.next(input, [&](SiteId each) { return input.survey[each].place; });
    interruptions_wait_ = is_first_turn || input.random.below(2) == 0;
    holds_.push_back(is_first_turn ? Postponement{site} : varied_hold(input, site));
    while (!is_first_turn && holds_.size() < 3 && input.random.below(2) == 0) {
      holds_.push_back(varied_hold(input, sites[input.random.below(sites.size())]));
    }
  }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    return priorities_.pick(input, options, [&](const Option& option) {
      const auto hold =
          std::ranges::find_if(holds_, [&](const Postponement& each) { return each.applies(input.survey, option); });
      return 2 * (hold - holds_.end()) - (interruptions_wait_ && option.interrupts() ? 1 : 0);
    });
  }

 private:
  struct Postponement {
    SiteId site;
    bool in_all_groups = true;  ///< Or only in the tasks that the site's own place spawned.
    std::uint64_t let_through = 0;

    bool applies(const Survey& survey, const Option& option) const {
      const bool matches = in_all_groups ? survey[option.site].place == survey[site].place : option.site == site;
      return matches && survey[option.site].count >= let_through;
    }
  };

  static Postponement varied_hold(const TacticInput& input, SiteId site) {
    const bool in_all_groups = input.random.below(2) == 0;
    return {site, in_all_groups, input.random.below(2) == 0 ? 0 : input.random.below(input.survey[site].most)};
  }

  SiteRotation rotation_;
  bool interruptions_wait_ = false;  ///< Timers and cancellations come when all tasks are held or blocked.
  std::vector<Postponement> holds_;  ///< The first is let go last.
  StepPriorities priorities_;
};

}  // namespace

std::unique_ptr<Tactic> make_delay() { return std::make_unique<Delay>(); }

}  // namespace twinrun::strategies
