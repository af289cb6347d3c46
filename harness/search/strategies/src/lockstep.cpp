// Makes tasks take turns at each object: a task that was the last to touch one waits until another has, or nothing
// else can move. Priorities give few switches in a run, and this gives as many as can matter.
#include <cstdint>
#include <vector>

#include "pos.hpp"

namespace twinrun::strategies {
namespace {

class Lockstep final : public Tactic {
 public:
  void begin(const TacticInput& input) override {
    priorities_.clear();
    last_users_.clear();
    slips_ = input.random.below(2) == 0;
  }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    last_users_.resize(input.world.objects().size(), detail::no_index);
    const Option& picked = priorities_.pick(input, options, [&](const Option& option) {
      return option.step->object != detail::no_index && last_users_[option.step->object] == option.step->task ? -1 : 0;
    });
    if (picked.step->object != detail::no_index) {
      last_users_[picked.step->object] = slips_ && input.random.below(3) == 0 ? detail::no_index : picked.step->task;
    }
    return picked;
  }

 private:
  std::vector<detail::TaskIndex> last_users_;  ///< By object.
  bool slips_ = false;                         ///< Whether a task may now and then go twice.
  StepPriorities priorities_;
};

}  // namespace

std::unique_ptr<Tactic> make_lockstep() { return std::make_unique<Lockstep>(); }

}  // namespace twinrun::strategies
