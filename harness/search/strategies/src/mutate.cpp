// Follows a lead: takes some steps of an earlier run again, then one that it did not take, and then samples.
#include <algorithm>
#include <optional>
#include <utility>

#include "leads.hpp"
#include "pos.hpp"

namespace twinrun::strategies {
namespace {

class Mutate final : public Tactic {
 public:
  explicit Mutate(const Leads& leads) : plan_(leads.plan()) {}

  bool times_interruptions() const override { return true; }
  bool is_following() const override { return next_ < plan_.size() || cue_ != nullptr; }

  void begin(const TacticInput& /*input*/) override {
    priorities_.clear();
    next_ = looked_at_ = 0;
    picked_ = cue_ = nullptr;
  }

  detail::TaskIndex favourite(const TacticInput& input) override {
    if (next_ == plan_.size()) return detail::no_index;
    const auto tasks = input.world.tasks();
    while (looked_at_ < tasks.size() && tasks[looked_at_].key != plan_[next_].task) ++looked_at_;
    return looked_at_ < tasks.size() ? looked_at_ : detail::no_index;
  }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    while (next_ < plan_.size()) {
      const Cue& cue = plan_[next_++];
      looked_at_ = 0;
      const auto found = std::ranges::find_if(options, [&](const Option& option) {
        const Cue offered = cue_of(input.world, *option.step, option.site);
        return offered.task == cue.task && offered.is_timer == cue.is_timer && offered.timer == cue.timer;
      });
      if (found == options.end()) continue;
      picked_ = &cue;
      return *found;
    }
    return priorities_.pick(input, options, [](const Option&) { return 0; });
  }

  void taking(const TacticInput& /*input*/, const Option& /*option*/) override {
    cue_ = std::exchange(picked_, nullptr);
    answered_ = 0;
  }

  std::optional<std::size_t> choose(const detail::Choice& choice) override {
    if (cue_ == nullptr || answered_ == cue_->answer_count) return std::nullopt;
    return cue_->answers[answered_++] % choice.options;
  }

 private:
  const std::vector<Cue>& plan_;
  std::size_t next_ = 0;
  detail::TaskIndex looked_at_ = 0;  ///< So many of the first tasks are not that of the next cue.
  const Cue* picked_ = nullptr;
  const Cue* cue_ = nullptr;  ///< Of the step under way, if that is one of the plan's.
  std::size_t answered_ = 0;
  StepPriorities priorities_;
};

}  // namespace

std::unique_ptr<Tactic> make_mutate(const Leads& leads) { return std::make_unique<Mutate>(leads); }

}  // namespace twinrun::strategies
