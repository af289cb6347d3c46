#include <algorithm>
#include <utility>

#include <twinrun/search/schedule.hpp>

#include "answers.hpp"

namespace twinrun::search {

Schedule schedule_of(const trace::Trace& events) {
  using Kind = detail::Choice::Kind;
  Schedule schedule;
  std::unordered_map<std::string_view, std::uint32_t> numbers;
  for (const trace::Event& event : events) {
    if (event.op == trace::Op::wake) continue;
    const auto [number, is_new] = numbers.try_emplace(event.task, schedule.tasks.size());
    if (is_new) schedule.tasks.push_back(event.task);
    Move& move = schedule.moves.emplace_back(number->second);
    if (event.op == trace::Op::timer) {
      move.timer = static_cast<std::uint32_t>(event.choice.value_or(0));
      continue;
    }
    // A trace does not say which questions were asked, so every step gets the answers that it implies.
    move.answers.push_back({Kind::entered, event.status == trace::Status::cancelled ? 0U : 1U});
    if (event.choice) move.answers.push_back({event.op == trace::Op::select ? Kind::arm : Kind::value, *event.choice});
  }
  return schedule;
}

std::size_t count_switches(const Schedule& schedule) {
  std::size_t switches = 0;
  for (std::size_t at = 1; at < schedule.moves.size(); ++at) {
    switches += schedule.moves[at].task != schedule.moves[at - 1].task ? 1 : 0;
  }
  return switches;
}

void Recorder::begin(const detail::World& world) {
  schedule_.moves.clear();
  schedule_.tasks.clear();
  early_answers_.clear();
  ended_ = false;
  source_->begin(world);
}

[[gnu::flatten]] std::size_t Recorder::pick(const detail::World& world) {
  const std::size_t picked = source_->pick(world);
  if (picked == abandon || picked == at_limit) return picked;
  const detail::Step& step = world.enabled()[picked];
  Move& move = schedule_.moves.emplace_back(step.task, timer_of(step));
  if (!early_answers_.empty()) [[unlikely]]
    move.answers.swap(early_answers_);
  return picked;
}

std::size_t Recorder::choose(const detail::World& world, const detail::Choice& choice) {
  const std::size_t option = source_->choose(world, choice);
  (schedule_.moves.empty() ? early_answers_ : schedule_.moves.back().answers).push_back(answer_for(choice, option));
  return option;
}

void Recorder::end(const detail::World& world) {
  ended_ = true;
  for (detail::TaskIndex task = 0; with_names_ && task < world.tasks().size(); ++task) {
    schedule_.tasks.push_back(world.task_name(task));
  }
  source_->end(world);
}

TaskNumbers::TaskNumbers(const Schedule& schedule) {
  for (const std::string& name : schedule.tasks) by_name_.emplace(name, by_name_.size());
  begin();
}

void TaskNumbers::begin() {
  numbers_.clear();
  tasks_.assign(by_name_.size(), detail::no_index);
}

std::uint32_t TaskNumbers::of(const detail::World& world, detail::TaskIndex task) {
  if (by_name_.empty()) return task;
  while (numbers_.size() <= task) {
    const auto found = by_name_.find(world.task_name(numbers_.size()));
    if (found != by_name_.end()) tasks_[found->second] = numbers_.size();
    numbers_.push_back(found == by_name_.end() ? detail::no_index : found->second);
  }
  return numbers_[task];
}

std::optional<std::size_t> TaskNumbers::find(const detail::World& world, const Move& move) {
  of(world, world.tasks().size() - 1);
  const detail::TaskIndex task = by_name_.empty()            ? move.task
                                 : move.task < tasks_.size() ? tasks_[move.task]
                                                             : detail::no_index;
  if (move.timer == Move::no_timer) {
    const std::uint32_t own = world.summon(task);
    return own != detail::no_index ? std::optional<std::size_t>(own) : std::nullopt;
  }
  const auto enabled = world.enabled();
  const auto is_timer = [&](const detail::Step& step) { return step.task == task && timer_of(step) == move.timer; };
  const std::size_t at = std::ranges::find_if(enabled, is_timer) - enabled.begin();
  return at < enabled.size() ? std::optional(at) : std::nullopt;
}

}  // namespace twinrun::search
