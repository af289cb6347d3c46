#include "guide.hpp"

#include <utility>

#include "answers.hpp"

namespace twinrun::search {

Guide::Guide(const Schedule& names, std::span<const Move> moves, Afterwards afterwards)
    : moves_(moves), afterwards_(afterwards), numbers_(names), queues_(2 * names.tasks.size()) {
  for (std::size_t at = moves.size(); at-- > 0;) queue_of(moves[at]).push_back(at);
  if (!moves.empty()) answers_ = moves.front().answers;  // For a choice that comes before the first step.
  for (const Move& move : names.moves) {
    const auto seed = std::ranges::find(move.answers, detail::Choice::Kind::seed, &Answer::kind);
    if (seed != move.answers.end()) seed_ = seed->value;
  }
  steps_to_finish_.resize(names.tasks.size());
  if (afterwards != Afterwards::finish_tasks) return;
  for (const Move& move : names.moves) steps_to_finish_[move.task] += move.timer == Move::no_timer ? 1 : 0;
  for (std::size_t task = 0; task < names.tasks.size(); ++task) {
    if (steps_to_finish_[task] != queues_[2 * task].size()) steps_to_finish_[task] = 0;
  }
}

std::vector<std::size_t>* Guide::queue_of(const detail::World& world, const detail::Step& step) {
  const std::uint32_t task = numbers_.of(world, step.task);
  if (task == detail::no_index) return nullptr;
  auto& queue = queues_[2 * task + (step.op == trace::Op::timer ? 1 : 0)];
  return !queue.empty() && moves_[queue.back()].timer == timer_of(step) ? &queue : nullptr;
}

Guide::Earliest Guide::find_earliest(const detail::World& world) {
  // Mostly the first move that is left can be taken, and then the steps of thousands of tasks need not be looked at.
  for (; first_left_ < moves_.size(); ++first_left_) {
    std::vector<std::size_t>& queue = queue_of(moves_[first_left_]);
    if (queue.empty() || queue.back() != first_left_) continue;
    if (const auto position = numbers_.find(world, moves_[first_left_])) return {*position, &queue};
    break;
  }
  Earliest earliest;
  const auto enabled = world.enabled();
  for (std::size_t at = 0; at < enabled.size(); ++at) {
    auto* queue = queue_of(world, enabled[at]);
    if (queue != nullptr && (earliest.queue == nullptr || queue->back() < earliest.queue->back()))
      earliest = {at, queue};
  }
  return earliest;
}

std::size_t Guide::pick(const detail::World& world) {
  if (is_fair_) return fair_.pick(world);
  const auto enabled = world.enabled();
  auto [picked, earliest] = find_earliest(world);
  if (const std::optional<std::size_t> own = pick_to_finish(world)) {
    answers_.clear();
    picked = *own;
  } else if (earliest != nullptr) {
    if (earliest->back() != 0) answers_ = moves_[earliest->back()].answers;
    earliest->pop_back();
  } else if (afterwards_ == Afterwards::fair) {
    is_fair_ = true;
    return fair_.pick(world);
  } else {
    answers_.clear();
    picked = pick_unguided(world);
  }
  ++guided_steps_;
  last_task_ = enabled[picked].task;
  last_yielded_ = enabled[picked].op == trace::Op::yield;
  return picked;
}

/// A task that has kept all its moves was meant to run to its end. If it now needs more steps for that, a switch where
/// its moves run out would be a new interruption, which could fail the run for a reason of its own.
std::optional<std::size_t> Guide::pick_to_finish(const detail::World& world) {
  const std::uint32_t task = numbers_.of(world, last_task_);
  if (guided_steps_ == 0 || last_yielded_ || task >= steps_to_finish_.size()) return std::nullopt;
  if (!queues_[std::size_t{2} * task].empty() || steps_to_finish_[task] == 0) return std::nullopt;
  const std::uint32_t own = world.position_of(last_task_);
  if (own == detail::no_index) return std::nullopt;
  --steps_to_finish_[task];
  return own;
}

std::size_t Guide::pick_unguided(const detail::World& world) {
  // The task that ran last may be spinning.
  ++unguided_steps_;
  const bool moves_on = unguided_steps_ % 64 == 0 || (last_yielded_ && unguided_steps_ > 16);
  const auto enabled = world.enabled();
  const auto distance = [&](const detail::Step& step) {
    return std::pair(step.op == trace::Op::timer && !moves_on, step.task - last_task_ - (moves_on ? 1 : 0));
  };
  return std::ranges::min_element(enabled, {}, distance) - enabled.begin();
}

std::size_t Guide::choose(const detail::World& world, const detail::Choice& choice) {
  if (is_fair_) return fair_.choose(world, choice);
  return choice.kind == detail::Choice::Kind::seed ? seed_ : take_option(answers_, choice).value_or(0);
}

}  // namespace twinrun::search
