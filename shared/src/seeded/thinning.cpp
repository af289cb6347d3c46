// How the controller lists only a few of the waiters of a crowded mutex, for a strategy that allows it.
//
// A waiter is set aside only when it cannot move. So it is neither cancelled nor the holder, and it can move exactly
// when the mutex is free. Each step that touches a free mutex brings some of every crowd back, and they leave only by a
// step that touches it. So a crowd that could move always has a step on offer.
#include <utility>

#include <twinrun/seeded/controller.hpp>

namespace twinrun::detail {
namespace {

/// With one, a strategy that holds that task back would hold back its whole crowd.
constexpr int listed_of_each_crowd = 2;

std::uint64_t key_within_file(const Location& location) { return std::uint64_t{location.line} << 32 | location.column; }

}  // namespace

[[gnu::noinline]] void Controller::thin(ObjectIndex mutex) {
  bool is_held = false;
  for (Standing* next = conditional_[mutex].front(); next;) {
    Standing& waiter = *std::exchange(next, next->next);
    const Call& call = waiter.call;
    if (waiter.ticket != no_index || (call.op != Op::lock && call.op != Op::relock)) continue;
    is_held = true;
    conditional_[mutex].remove(waiter);
    const std::uint64_t site = combine(key_within_file(tasks()[call.task.id].spawned), key_within_file(call.where));
    crowds_.add(mutex, site, call.task.id);
  }
  if (is_held) return;
  for (const LockCrowds::Crowd& crowd : crowds_.at(mutex)) {
    for (int listed = 0; listed < listed_of_each_crowd && !crowd.tasks.empty(); ++listed) {
      if (summon(crowd.tasks[thinning_->below(crowd.tasks.size())]) == no_index) return;
    }
  }
}

std::uint32_t Controller::summon(TaskIndex task) const {
  if (crowds_.contains(task) && actors_[task].standing->condition()) [[unlikely]]
    look_again(*actors_[task].standing);
  return position_of(task);
}

void Controller::look_again(Standing& standing) const {
  if (crowds_.contains(standing.call.task.id)) {
    crowds_.remove(standing.call.task.id);
    conditional_[standing.object].push_back(standing);
  }
  refresh(standing);
}

}  // namespace twinrun::detail
