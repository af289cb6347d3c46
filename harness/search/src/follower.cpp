#include <algorithm>

#include <twinrun/search/hunt.hpp>
#include <twinrun/search/schedule.hpp>
#include <twinrun/seeded/controller.hpp>

#include "answers.hpp"
#include "loop_watch.hpp"

namespace twinrun::search {
namespace {

/// Enough to show a short loop going round.
constexpr std::uint64_t steps_shown_after_schedule = 40;

/// With the name that its spawn gave it, if the run is traced.
std::string labelled_task(const detail::World& world, const std::string& name) {
  const auto* controller = dynamic_cast<const detail::Controller*>(&world);
  if (controller == nullptr || name == trace::first_task) return name;
  const trace::Labels& labels = controller->execution().labels;
  const auto label = labels.find(name);
  return label == labels.end() ? name : label->second + " (" + name + ")";
}

std::string why_not_enabled(const detail::World& world, const Schedule& schedule, const Move& move) {
  if (schedule.tasks.empty() && move.task >= world.tasks().size()) return "its task has not been spawned";
  const std::string task =
      labelled_task(world, schedule.tasks.empty() ? world.task_name(move.task) : schedule.tasks[move.task]);
  if (move.timer != Move::no_timer) return "timer " + std::to_string(move.timer) + " of " + task + " cannot fire";
  return task + " cannot take a step: it waits, has ended or has not been spawned";
}

std::size_t events_in_first_steps(const trace::Trace& events, std::uint64_t steps) {
  std::size_t count = 0;
  while (count < events.size() && (events[count].op == trace::Op::wake || steps-- > 0)) ++count;
  return count;
}

}  // namespace

void Follower::begin(const detail::World& world) {
  world.allow_thinning(0);
  numbers_.begin();
  taken_ = 0;
  answers_ = schedule_.moves.empty() ? std::vector<Answer>() : schedule_.moves.front().answers;
  afterwards_ = strategies::Fair(0);
  misfit_.reset();
}

std::size_t Follower::pick(const detail::World& world) {
  if (misfit_) return abandon;
  if (++taken_ > schedule_.moves.size()) return afterwards_.pick(world);
  const Move& move = schedule_.moves[taken_ - 1];
  if (const std::optional<std::size_t> at = numbers_.find(world, move)) {
    if (taken_ > 1) answers_ = move.answers;
    return *at;
  }
  misfit_ = {taken_, why_not_enabled(world, schedule_, move)};
  return abandon;
}

std::size_t Follower::choose(const detail::World& world, const detail::Choice& choice) {
  if (taken_ > schedule_.moves.size()) return afterwards_.choose(world, choice);
  // The network asks more than it did when an older schedule was saved, and what it did then is always option 0.
  const bool is_saved = std::ranges::find(answers_, choice.kind, &Answer::kind) != answers_.end();
  if (!is_saved && choice.kind == detail::Choice::Kind::mishap) return 0;
  const std::optional<std::size_t> option = take_option(answers_, choice);
  if (!option) misfit_ = {taken_, "it has a choice to make, and the saved one is not among the options"};
  return option.value_or(0);
}

void Follower::end(const detail::World& world) {
  if (misfit_ || taken_ >= schedule_.moves.size() || world.steps_taken() >= world.step_limit()) return;
  misfit_ = {taken_ + 1, "the run is over before it"};
}

Followed follow(const Program& program, const Schedule& schedule) {
  Follower follower(schedule);
  const std::uint64_t steps = schedule.moves.size() + steps_shown_after_schedule;
  // The steps of a crash stop short of the end, so the limit may cut off a run that is no livelock.
  trace::Execution execution = program.run_at_most(steps, follower, true);
  if (!execution.endless || steps >= program.step_limit) return {std::move(execution), follower.misfit()};
  LoopWatch watch(follower, schedule.moves.size());
  if (!program.run(watch, false).endless) return {program.run(follower, true), follower.misfit()};
  const LoopWatch::Loop loop = watch.loop();
  if (loop.shown > steps) execution = program.run_at_most(loop.shown, follower, true);
  execution.loop_start = events_in_first_steps(execution.events, loop.start);
  return {std::move(execution), follower.misfit()};
}

}  // namespace twinrun::search
