// Stops one kind of task at one site, with all the rest still to come: those tasks hurry there and wait, and only then
// do the others run, cancel and fire their timers. Each site gets its turn before any gets a second.
#include <algorithm>
#include <cstdint>
#include <unordered_map>

#include "pos.hpp"
#include "site_rotation.hpp"

namespace twinrun::strategies {
namespace {

class Preempt final : public Tactic {
 public:
  bool times_interruptions() const override { return true; }

  void begin(const TacticInput& input) override {
    priorities_.clear();
    const bool missed = plan_.site != no_site && stopped_ == detail::no_index;
    is_retry_ = missed && !is_retry_;
    // The way to a site may open only after other tasks have done some of their work, or only before.
    bool starts_late = plan_.head_start == 0;
    if (!is_retry_) {
      const auto [site, is_first_turn] = rotation_.next(input, [](SiteId each) { return each; });
      plan_ = is_first_turn ? Plan{site} : varied_plan(input, site);
      starts_late =
          is_first_turn ? site != no_site && started_late_[input.survey[site].group] : input.random.below(4) == 0;
    }
    plan_.head_start = starts_late ? 1 + input.random.below(picks_ + 1) : 0;
    stopped_ = detail::no_index;
    picks_ = 0;
  }

  void end(const TacticInput& input) override {
    if (stopped_ != detail::no_index) started_late_[input.survey[plan_.site].group] = plan_.head_start != 0;
  }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    ++picks_;
    const Survey& survey = input.survey;
    const auto arrived = std::ranges::find_if(options, [&](const Option& option) { return is_due(survey, option); });
    if (stopped_ == detail::no_index && arrived != options.end()) stopped_ = arrived->step->task;
    return priorities_.pick(input, options, [&](const Option& option) { return tier_of(survey, option); });
  }

 private:
  enum class Who : std::uint8_t { the_group, first_to_arrive, all_groups };

  struct Plan {
    SiteId site = no_site;
    Who who = Who::the_group;
    std::uint64_t let_through = 0;
    SiteId second = no_site;       ///< Where the others stop in turn, so that the stopped tasks go on before them.
    std::uint64_t head_start = 0;  ///< How many picks go to the others first.
  };

  static Plan varied_plan(const TacticInput& input, SiteId site) {
    const auto sites = input.survey.loud_sites();
    Plan plan{site, static_cast<Who>(input.random.below(3))};
    plan.let_through = draw_occurrence(input.random, input.survey[site].most);
    if (input.random.below(2) == 0) plan.second = sites[input.random.below(sites.size())];
    return plan;
  }

  bool is_due(const Survey& survey, const Option& option) const {
    if (plan_.site == no_site) return false;
    const bool matches = plan_.who == Who::all_groups ? survey[option.site].place == survey[plan_.site].place
                                                      : option.site == plan_.site;
    return matches && survey[option.site].count >= plan_.let_through;
  }

  int tier_of(const Survey& survey, const Option& option) const {
    if (plan_.site == no_site) return 0;
    const bool is_first = option.step->task == stopped_;
    if (is_due(survey, option) && (plan_.who != Who::first_to_arrive || is_first)) return -2;
    if (option.site == plan_.second && stopped_ != detail::no_index && !is_first) return -3;
    if (option.interrupts()) return stopped_ == detail::no_index || plan_.who == Who::all_groups ? -1 : 0;
    if (survey[option.site].group != survey[plan_.site].group) return 0;
    return picks_ > plan_.head_start ? 1 : -1;
  }

  SiteRotation rotation_;
  std::unordered_map<std::uint64_t, bool> started_late_;  ///< By group: when it last got to its site.
  Plan plan_;
  bool is_retry_ = false;
  std::uint64_t picks_ = 0;
  detail::TaskIndex stopped_ = detail::no_index;  ///< The first to arrive.
  StepPriorities priorities_;
};

}  // namespace

std::unique_ptr<Tactic> make_preempt() { return std::make_unique<Preempt>(); }

}  // namespace twinrun::strategies
