// Steers each run towards a few goals of the form "this site comes right after that one, on one object", favouring
// pairs that have seldom been seen. For an atomic that says which write a read sees; for a mutex, which critical
// section follows which. A set of goals that showed something new is kept, and later runs add to it.
#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "pos.hpp"

namespace twinrun::strategies {
namespace {

class ReadsFrom final : public Tactic {
 public:
  void begin(const TacticInput& input) override {
    priorities_.clear();
    goals_.clear();
    if (!fruitful_.empty() && input.random.below(3) == 0) goals_ = fruitful_[input.random.below(fruitful_.size())];
    if (goals_.size() >= most_goals) goals_.erase(goals_.begin() + input.random.below(goals_.size()));
    add_rare_goal(input);
    while (goals_.size() < most_goals && input.random.below(3) == 0 && add_rare_goal(input)) continue;
    open_ = goals_;
  }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    return priorities_.pick(input, options, [&](const Option& option) {
      int tier = 0;
      for (const Goal& goal : open_) tier += advice(input.survey, goal, option);
      return tier;
    });
  }

  void taking(const TacticInput& input, const Option& option) override {
    std::erase_if(open_,
                  [&](const Goal& goal) { return option.site == goal.site && is_set(input.survey, goal, option); });
  }

  void end(const TacticInput& input) override {
    if (input.survey.found_news() && !goals_.empty()) fruitful_.push_back(goals_);
  }

 private:
  static constexpr std::size_t most_goals = 4;

  struct Goal {
    SiteId site;
    SiteId source;  ///< `no_site`: nothing has written the object yet.

    std::uint64_t key() const { return std::uint64_t{site} << 32 | source; }
  };

  /// The rarest of a handful, which costs the same however large the program is.
  bool add_rare_goal(const TacticInput& input) {
    const auto sites = input.survey.loud_sites();
    Goal rarest{no_site, no_site};
    std::uint64_t fewest = UINT64_MAX;
    for (int draws = sites.empty() ? 0 : 12; draws > 0; --draws) {
      const SiteId id = sites[input.random.below(sites.size())];
      const Site& site = input.survey[id];
      if (!site.shared || site.sources.empty()) continue;
      const Site::Source& source = site.sources[input.random.below(site.sources.size())];
      const Goal goal{id, source.site};
      // Tries count too, or the pairs that cannot happen would take every run.
      const std::uint64_t times = std::min(source.seen, 2U) + tries_[goal.key()];
      if (times >= fewest) continue;
      rarest = goal;
      fewest = times;
    }
    if (rarest.site == no_site) return false;
    ++tries_[rarest.key()];
    goals_.push_back(rarest);
    return true;
  }

  /// Whether the goal's source is the latest writer of an object that `option` touches.
  static bool is_set(const Survey& survey, const Goal& goal, const Option& option) {
    const auto has_source = [&](detail::ObjectIndex object) {
      return object != detail::no_index && survey.source_of(object) == goal.source;
    };
    return has_source(option.step->object) || std::ranges::any_of(option.step->more, has_source);
  }

  /// Positive to hurry a step, negative to hold it back.
  static int advice(const Survey& survey, const Goal& goal, const Option& option) {
    const bool set = is_set(survey, goal, option);
    if (option.site == goal.site) return set ? 1 : goal.source == no_site ? 0 : -2;
    const auto& rivals = survey[goal.site].sources;
    const bool would_spoil = set && std::ranges::find(rivals, option.site, &Site::Source::site) != rivals.end();
    return would_spoil ? -3 : 0;
  }

  std::vector<Goal> goals_;
  std::vector<Goal> open_;
  std::vector<std::vector<Goal>> fruitful_;
  std::unordered_map<std::uint64_t, std::uint64_t> tries_;
  StepPriorities priorities_;
};

}  // namespace

std::unique_ptr<Tactic> make_reads_from() { return std::make_unique<ReadsFrom>(); }

}  // namespace twinrun::strategies
