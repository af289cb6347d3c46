#include "pos.hpp"

#include <algorithm>

namespace twinrun::strategies {
namespace {

bool touches(const detail::Step& step, detail::ObjectIndex object) {
  return object != detail::no_index &&
         (step.object == object || std::ranges::find(step.more, object) != step.more.end());
}

bool conflict(const detail::Step& left, const detail::Step& right) {
  return (left.writes || right.writes) &&
         (touches(left, right.object) ||
          std::ranges::any_of(right.more, [&](auto more) { return touches(left, more); }));
}

class Pos final : public Tactic {
 public:
  void begin(const TacticInput& /*input*/) override { priorities_.clear(); }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    return priorities_.pick(input, options, [](const Option&) { return 0; });
  }

 private:
  StepPriorities priorities_;
};

}  // namespace

void StepPriorities::forget_conflicting(const Option& taken, std::span<const Option> options) {
  for (const Option& option : options) {
    if (&option == &taken || conflict(*option.step, *taken.step)) priorities_[option.actor()] = undrawn;
  }
}

std::unique_ptr<Tactic> make_pos() { return std::make_unique<Pos>(); }

}  // namespace twinrun::strategies
