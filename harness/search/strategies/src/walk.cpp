// A uniform pick among the steps that matter.
#include "tactic.hpp"

namespace twinrun::strategies {
namespace {

class RandomWalk final : public Tactic {
 public:
  bool skips_quiet_steps() const override { return false; }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    return options[input.random.below(options.size())];
  }
};

}  // namespace

std::unique_ptr<Tactic> make_random() { return std::make_unique<RandomWalk>(); }

}  // namespace twinrun::strategies
