#include "bounded_search.hpp"

namespace twinrun::internals {

void BoundedSearch::Footprint::add(Access access) {
  touched_[access.object % places] = true;
  if (access.writes) written_[access.object % places] = true;
}

bool BoundedSearch::Footprint::commutes_with(Access access) const {
  return access.object != Access::system && !(access.writes ? touched_ : written_)[access.object % places];
}

std::size_t BoundedSearch::take_turns(const SwitchPoint& point) {
  cut_short_ = true;
  return turns_.below(point.options.size());
}

std::size_t BoundedSearch::pick(const SwitchPoint& point) {
  if (position_ == horizon) return take_turns(point);
  const ThreadOption& first = point.options.front();
  const auto options = static_cast<std::uint32_t>(point.options.size());
  if (position_ == path_.size()) {
    const std::uint32_t awake = options - (point.options.back().asleep ? 1 : 0);
    path_.push_back({first.next, options, point.can_go_on ? 1 : awake, 0, point.can_go_on});
  }
  const Decision& decision = path_[position_];
  diverged_ = diverged_ || decision.options != options || decision.next.object != first.next.object;
  const std::size_t index = diverged_ ? 0 : decision.chosen;

  const ThreadOption& chosen = point.options[index];
  for (Preemption& preemption : preemptions_) {
    if (preemption.position == position_) preemption.out = first.thread;
    if (preemption.out == chosen.thread) preemption.out.reset();
    if (!preemption.out) continue;
    preemption.meanwhile.add(chosen.next);
    if (chosen.asleep) preemption.meanwhile.add({Access::clock, true});
  }
  ++position_;
  return index;
}

bool BoundedSearch::advance() {
  diverged_ = diverged_ || position_ != path_.size();
  position_ = 0;
  std::optional<Footprint> after;  // of preempting the same thread a step later
  for (; !diverged_ && !path_.empty(); path_.pop_back()) {
    Decision& last = path_.back();
    if (after && last.can_go_on && last.chosen == 0 && after->commutes_with(last.next)) continue;
    after.reset();

    const bool was_paid_for = last.chosen >= last.free_options;
    const bool is_affordable = was_paid_for || last.chosen + 1 < last.free_options || preemptions_.size() < bound_;
    if (last.chosen + 1 < last.options && is_affordable) {
      if (++last.chosen == last.free_options) preemptions_.push_back({path_.size() - 1});
      for (Preemption& preemption : preemptions_) preemption.out.reset();
      return true;
    }
    if (!was_paid_for) continue;
    if (last.can_go_on && reduction_ == Reduction::on) after = preemptions_.back().meanwhile;
    preemptions_.pop_back();
  }
  return false;
}

}  // namespace twinrun::internals
