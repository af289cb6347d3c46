#include "races.hpp"

#include <algorithm>
#include <functional>

namespace twinrun::strategies {

void Races::reverse_all(std::span<BranchPoint> run, std::size_t first_new, std::span<const Waiter> waiters,
                        const detail::World& world) {
  run_ = run;
  number_actors(waiters);
  clocks_.assign(numbers_.size() * actors_.size(), 0);
  latest_of_actor_.assign(actors_.size(), no_node);
  steps_of_actor_.resize(actors_.size());
  for (auto& steps : steps_of_actor_) steps.clear();
  latest_of_task_.assign(world.tasks().size(), no_node);
  objects_.assign(world.objects().size(), {});
  latest_global_ = no_node;

  std::uint32_t step = 0;
  for (; step < run.size(); ++step) {
    const BranchPoint& node = run[step];
    const bool needs_mutex = node.needs_mutex != detail::no_index;
    races_.clear();
    // Whoever freed a mutex is no cause of the next lock: that could have come before the whole critical section.
    order_after_causes(step, node.step().actor, needs_mutex ? no_node : node.step().enabled_by);
    if (needs_mutex) find_race_for_mutex(step, node.needs_mutex);
    find_races(step);
    if (step >= first_new) {
      for (const std::uint32_t earlier : races_) reverse(earlier, step, node.step().actor);
    }
    remember(step);
  }
  for (const Waiter& waiter : waiters) {
    const StepSource actor{waiter.task, StepSource::itself};
    races_.clear();
    order_after_causes(step, actor, no_node);
    find_race_for_mutex(step, waiter.mutex);
    for (const std::uint32_t earlier : races_) reverse(earlier, step, actor);
    ++step;
  }
}

void Races::number_actors(std::span<const Waiter> waiters) {
  actors_.clear();
  numbers_.clear();
  const auto add = [&](StepSource actor) {
    numbers_.push_back(std::ranges::find(actors_, actor) - actors_.begin());
    if (numbers_.back() == actors_.size()) actors_.push_back(actor);
  };
  for (const BranchPoint& node : run_) add(node.step().actor);
  for (const Waiter& waiter : waiters) add({waiter.task, StepSource::itself});
}

void Races::order(std::uint32_t earlier, std::uint32_t later) {
  if (earlier == no_node) return;
  std::ranges::transform(clock(later), clock(earlier), clock(later).begin(), std::ranges::max);
}

void Races::order_after_causes(std::uint32_t step, StepSource actor, std::uint32_t enabled_by) {
  clock(step)[numbers_[step]] = step + 1;
  order(latest_of_actor_[numbers_[step]], step);
  order(enabled_by, step);
  if (!actor.is_timer()) order(latest_of_task_[actor.task], step);
}

/// A footprint does not say whether a lock succeeded, so the step races with each since it could first have come.
void Races::find_race_for_mutex(std::uint32_t step, detail::ObjectIndex mutex) {
  const auto& locks = objects_[mutex].locks;
  for (auto lock = locks.rbegin(); lock != locks.rend() && !happens_before(*lock, step); ++lock)
    races_.push_back(*lock);
}

void Races::find_races(std::uint32_t step) {
  const Effect& effect = run_[step].effect;
  conflicts_.assign(1, latest_global_);
  if (effect.global) conflicts_ = latest_of_actor_;
  for (const auto& touch : effect.touches) {
    const Accesses& accesses = objects_[touch.object];
    conflicts_.push_back(accesses.write);
    if (touch.writes) conflicts_.insert(conflicts_.end(), accesses.reads.begin(), accesses.reads.end());
  }
  // Latest first, so that a conflict which another one orders is seen to be no race.
  std::ranges::sort(conflicts_, std::greater());
  for (const std::uint32_t earlier : conflicts_) {
    if (earlier == no_node || happens_before(earlier, step)) continue;
    if (can_swap(earlier, step)) races_.push_back(earlier);
    order(earlier, step);
  }
}

/// False only if the later step is sure to be held back until the earlier one is taken. That saves runs, whereas a
/// wrong `false` would hide the races that the pair orders.
bool Races::can_swap(std::uint32_t earlier, std::uint32_t later) const {
  using enum trace::Op;
  const BranchPoint& first = run_[earlier];
  const BranchPoint& second = run_[later];
  if (first.step().op == end && second.step().op == end_scope) {
    return first.effect.global || first.scope_depth != second.scope_depth;
  }
  if (first.step().op == end && second.step().op == join) return first.effect.global || second.effect.global;
  const bool frees_mutex = first.step().op == unlock || first.step().op == wait;
  // A lock that is cancelled is not held back.
  if (!frees_mutex || second.needs_mutex == detail::no_index || latest_global_ != no_node) return true;
  const auto& locks = objects_[second.needs_mutex].locks;
  if (locks.empty()) return true;
  const Edge& taking = run_[locks.back()].step();
  return taking.op == try_lock || taking.actor != first.step().actor;
}

void Races::remember(std::uint32_t step) {
  const BranchPoint& node = run_[step];
  latest_of_actor_[numbers_[step]] = step;
  steps_of_actor_[numbers_[step]].push_back(step);
  if (!node.step().actor.is_timer()) latest_of_task_[node.step().actor.task] = step;
  for (const detail::TaskIndex task : node.started) latest_of_task_[task] = step;
  if (node.effect.global) latest_global_ = step;
  const bool locks = node.needs_mutex != detail::no_index || node.step().op == trace::Op::try_lock;
  for (const auto& touch : node.effect.touches) {
    Accesses& accesses = objects_[touch.object];
    if (locks) accesses.locks.push_back(step);
    if (touch.writes) {
      accesses.write = step;
      accesses.reads.clear();
    } else {
      accesses.reads.push_back(step);
    }
  }
}

/// Only an actor's next step can be one. A look at every step would cost the square of the time that a lock has waited.
void Races::find_firsts_after(std::uint32_t earlier) {
  candidates_.clear();
  for (const auto& steps : steps_of_actor_) {
    const auto next = std::ranges::upper_bound(steps, earlier);
    if (next != steps.end() && !happens_before(earlier, *next)) candidates_.push_back(*next);
  }
  std::ranges::sort(candidates_);
  firsts_.clear();
  for (const std::uint32_t step : candidates_) {
    if (can_start(step)) firsts_.push_back(step);
  }
}

bool Races::can_start(std::uint32_t step) {
  return std::ranges::none_of(firsts_, [&](std::uint32_t first) { return happens_before(first, step); });
}

/// The reversed run takes the steps between the two that do not depend on `earlier`, and then `later`. It can start
/// with any of them that none of the others happens before.
void Races::reverse(std::uint32_t earlier, std::uint32_t later, StepSource actor) {
  BranchPoint& node = run_[earlier];
  find_firsts_after(earlier);
  if (can_start(later)) {
    // Nothing in between enables it, so if it is not enabled here it cannot come first.
    if (node.find(actor) == nullptr) return;
    firsts_.push_back(later);
  }

  Edge* needed = nullptr;
  for (const std::uint32_t first : firsts_) {
    Edge* edge = node.find(actors_[numbers_[first]]);
    if (edge == nullptr) continue;
    if (edge->state != Edge::State::unneeded) return;
    needed = edge;
  }
  if (needed != nullptr) {
    want(*needed);
  } else {
    std::ranges::for_each(node.edges, want);
  }
}

}  // namespace twinrun::strategies
