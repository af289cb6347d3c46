// Follows a lead: takes an earlier run again with one change, which makes one step see another write than it did.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "leads.hpp"
#include "pos.hpp"

namespace twinrun::strategies {
namespace {

class Mutate final : public Tactic {
 public:
  explicit Mutate(const Leads& leads) : leads_(leads) {}

  bool times_interruptions() const override { return true; }
  bool is_following() const override { return !has_read_ && is_within_reach(); }

  void begin(const TacticInput& input) override {
    priorities_.clear();
    next_cues_.clear();
    steps_ = loud_steps_ = 0;
    has_written_ = change().writer == RunChange::no_writer;
    has_read_ = false;
    cue_ = nullptr;
    new_answer_.reset();
    latest_ = {};
    takes_turns_ = input.random.below(8) < 3;
    interruptions_wait_ = input.random.below(2) == 0;
  }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    return priorities_.pick(input, options, [&](const Option& option) {
      if (is_following()) return tier_on_the_way(input, option);
      return lead().course && is_within_reach() ? tier_as_before(input, option) : tier_afresh(option);
    });
  }

  void taking(const TacticInput& input, const Option& option) override {
    ++steps_;
    if (!input.survey[option.site].quiet) {
      ++loud_steps_;
      latest_ = {option.step->task, option.step->object};
    }
    cue_ = nullptr;
    new_answer_.reset();
    const std::size_t at = position_of(input, option);
    if (at == nowhere) return;
    next_cues_[option.actor()] = find_cue(input, option, at + 1);
    has_written_ |= at == change().writer;
    has_read_ |= at == change().reader;
    if (!has_read_ || (lead().course && at != change().reader)) cue_ = &(*lead().run)[at];
    if (at == change().reader) new_answer_ = change().answer;
    answered_ = 0;
  }

  std::optional<std::size_t> choose(const detail::Choice& choice) override {
    if (new_answer_) return *std::exchange(new_answer_, std::nullopt) % choice.options;
    if (cue_ == nullptr || answered_ == cue_->answer_count) return std::nullopt;
    const std::size_t answer = cue_->answers[answered_++];
    return answer < choice.options ? std::optional(answer) : std::nullopt;
  }

 private:
  static constexpr std::size_t nowhere = Bits::capacity;
  static constexpr std::size_t not_looked_up = SIZE_MAX;
  /// A step's position makes a tier between 0 and minus this.
  static constexpr std::int64_t span = Bits::capacity;

  struct Access {
    detail::TaskIndex task = detail::no_index;
    detail::ObjectIndex object = detail::no_index;
  };

  const Lead& lead() const { return leads_.current(); }
  const RunChange& change() const { return lead().change; }
  /// A run that has gone on far longer than the earlier one has left it for good.
  bool is_within_reach() const { return loud_steps_ < 2 * lead().run->size() && steps_ < 2 * History::most_steps; }

  std::size_t find_cue(const TacticInput& input, const Option& option, std::size_t from) const {
    const std::vector<Cue>& run = *lead().run;
    const std::uint64_t task = input.world.tasks()[option.step->task].key;
    for (; from < run.size(); ++from) {
      if (!run[from].was_taken && from != change().reader && from != change().writer) continue;
      if (run[from].task == task && run[from].is_timer == (option.step->op == trace::Op::timer)) return from;
    }
    return nowhere;
  }

  /// Where the earlier run took this step. A task that has taken another branch is nowhere.
  std::size_t position_of(const TacticInput& input, const Option& option) {
    if (next_cues_.size() <= option.actor()) next_cues_.resize(2 * input.world.tasks().size(), not_looked_up);
    std::size_t& next = next_cues_[option.actor()];
    if (next == not_looked_up) next = find_cue(input, option, 0);
    return next != nowhere && (*lead().run)[next].site == option.site ? next : nowhere;
  }

  /// Other steps are taken only to clear the way, as when their task holds a lock. The writer's is the likeliest to.
  std::int64_t tier_on_the_way(const TacticInput& input, const Option& option) {
    const std::size_t at = position_of(input, option);
    const auto position = static_cast<std::int64_t>(at);
    if (at == change().reader) return has_written_ ? 2 : -2 * span;
    if (at == change().writer) return 3;
    if (at != nowhere && lead().first.has(at)) return 4 + span - position;
    if (option.interrupts()) return -position - (at == nowhere ? 1 : 0);
    const bool follows_writer = has_written_ && change().writer != RunChange::no_writer &&
                                input.world.tasks()[option.step->task].key == (*lead().run)[change().writer].task;
    return follows_writer ? 1 : -position;
  }

  std::int64_t tier_as_before(const TacticInput& input, const Option& option) {
    const std::size_t at = position_of(input, option);
    return at != nowhere || option.interrupts() ? -static_cast<std::int64_t>(at) : 1;
  }

  std::int64_t tier_afresh(const Option& option) const {
    if (interruptions_wait_ && option.interrupts()) return -2;
    const bool goes_twice = option.step->task == latest_.task && option.step->object == latest_.object;
    return takes_turns_ && goes_twice && latest_.object != detail::no_index ? -1 : 0;
  }

  const Leads& leads_;
  std::vector<std::size_t> next_cues_;  ///< By actor.
  std::size_t steps_ = 0;
  std::size_t loud_steps_ = 0;
  bool has_written_ = false;
  bool has_read_ = false;
  const Cue* cue_ = nullptr;  ///< Of the step under way, if it is to decide as it did before.
  std::size_t answered_ = 0;
  std::optional<std::size_t> new_answer_;

  // For the rest of a run that need not keep its course.
  bool takes_turns_ = false;
  bool interruptions_wait_ = false;
  Access latest_;
  StepPriorities priorities_;
};

}  // namespace

std::unique_ptr<Tactic> make_mutate(const Leads& leads) { return std::make_unique<Mutate>(leads); }

}  // namespace twinrun::strategies
