// A selectively uniform random walk. Each run picks one object and aims to make every order of the accesses to it
// equally likely: the task that shall touch it next is drawn in proportion to the accesses that it has left, with those
// of the tasks that it has yet to spawn, and the others wait at the object. The counts come from the run before.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "pos.hpp"
#include "task_weights.hpp"

namespace twinrun::strategies {
namespace {

class Surw final : public Tactic {
 public:
  void begin(const TacticInput& /*input*/) override {
    priorities_.clear();
    left_.clear();
    intended_ = detail::no_index;
  }

  detail::TaskIndex favourite(const TacticInput& input) override {
    admit_new_tasks(input);
    if (intended_ == detail::no_index) intended_ = left_.draw(input.random);
    return intended_;
  }

  const Option& pick(const TacticInput& input, std::span<const Option> options) override {
    const detail::TaskIndex intended = favourite(input);
    return priorities_.pick(input, options, [&](const Option& option) {
      return is_access(input, option) && option.step->task != intended ? -1 : 0;
    });
  }

  void taking(const TacticInput& input, const Option& option) override {
    const detail::TaskIndex task = option.step->task;
    const bool ends = option.step->op == trace::Op::end;
    if (!ends && !is_access(input, option)) return;
    admit_new_tasks(input);
    left_.reduce(task, ends ? left_[task] : 1);
    if (!ends || task == intended_) intended_ = detail::no_index;
  }

  void end(const TacticInput& input) override {
    const auto log = input.survey.log();
    const auto counts = [&](const Survey::Taken& taken) {
      return input.survey[taken.site].shared && !input.survey[taken.site].quiet;
    };
    const auto accesses = static_cast<std::uint64_t>(std::ranges::count_if(log, counts));
    expected_.clear();
    if (accesses == 0) return;
    std::uint64_t before = input.random.below(accesses);
    const auto object = std::ranges::find_if(log, [&](auto& taken) { return counts(taken) && before-- == 0; })->object;
    target_ = input.world.objects()[object].key;

    const auto tasks = input.world.tasks();
    for (const detail::TaskFacts& task : tasks) expected_.push_back({task.key, 0});
    for (const Survey::Taken& taken : log) expected_[taken.task].accesses += taken.object == object && counts(taken);
    for (std::size_t task = tasks.size() - 1; task > 0; --task) {
      expected_[tasks[task].parent].accesses += expected_[task].accesses;
    }
    std::ranges::sort(expected_, {}, &Expected::task);
  }

 private:
  struct Expected {
    std::uint64_t task;      ///< Its key.
    std::uint64_t accesses;  ///< With those of all its descendants.
  };

  bool is_access(const TacticInput& input, const Option& option) const {
    const auto is_target = [&](detail::ObjectIndex object) {
      return object != detail::no_index && input.world.objects()[object].key == target_;
    };
    return !input.survey[option.site].quiet &&
           (is_target(option.step->object) || std::ranges::any_of(option.step->more, is_target));
  }

  /// A child takes its share of the parent's accesses, and with that chance the parent's turn.
  void admit_new_tasks(const TacticInput& input) {
    for (const detail::TaskFacts& task : input.world.tasks().subspan(left_.size())) {
      const auto found = std::ranges::lower_bound(expected_, task.key, {}, &Expected::task);
      const std::uint64_t share = found != expected_.end() && found->task == task.key ? found->accesses : 0;
      if (task.parent != detail::no_index) {
        if (intended_ == task.parent && input.random.below(left_[task.parent]) < share) intended_ = left_.size();
        left_.reduce(task.parent, share);
      }
      left_.push_back(share);
    }
  }

  std::uint64_t target_ = 0;  ///< The object's key.
  std::vector<Expected> expected_;
  TaskWeights left_;
  detail::TaskIndex intended_ = detail::no_index;
  StepPriorities priorities_;
};

}  // namespace

std::unique_ptr<Tactic> make_surw() { return std::make_unique<Surw>(); }

}  // namespace twinrun::strategies
