#pragma once

#include <utility>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/search/schedule.hpp>
#include <twinrun/seeded/controller.hpp>

namespace twinrun::detail {

/// Follows a schedule after whose last step the process crashes or hangs, and hands over the trace just before it.
class LastStepWatch final : public Strategy {
 public:
  /// Cleaning up would run the same code, so `end_process` must not return.
  LastStepWatch(const search::Schedule& schedule, FunctionRef<void(trace::Execution)> end_process)
      : follower_(schedule), schedule_(schedule), end_process_(end_process) {}

  void begin(const World& world) override { follower_.begin(world); }
  std::size_t choose(const World& world, const Choice& choice) override { return follower_.choose(world, choice); }

  std::size_t pick(const World& world) override {
    const std::size_t picked = follower_.pick(world);
    if (picked == abandon || world.steps_taken() + 1 < schedule_.moves.size()) return picked;
    const Step& step = world.enabled()[picked];
    // Its value and its result are not known yet.
    trace::Event last{.task = world.task_name(step.task),
                      .op = step.op,
                      .object = step.object == no_index ? "" : world.object_name(step.object),
                      .place = {step.where.file, step.where.line}};
    for (const search::Answer& answer : schedule_.moves.back().answers) {
      if (answer.kind == Choice::Kind::value || answer.kind == Choice::Kind::arm) last.choice = answer.value;
    }
    Controller& controller = *current_controller();
    controller.conclude();
    trace::Execution so_far = controller.execution();
    if (!so_far.events.empty()) last.time = so_far.events.back().time;
    so_far.notes.push_back({so_far.events.size() + 1, last.task, "the trace ends here, without that step's result"});
    so_far.events.push_back(std::move(last));
    end_process_(std::move(so_far));
    return abandon;
  }

 private:
  search::Follower follower_;
  const search::Schedule& schedule_;
  FunctionRef<void(trace::Execution)> end_process_;
};

}  // namespace twinrun::detail
