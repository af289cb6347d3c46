#include <algorithm>
#include <utility>

#include <twinrun/core/task_record.hpp>
#include <twinrun/seeded/virtual_clock.hpp>

namespace twinrun::detail {

void VirtualClock::arm(TaskTimer& timer) {
  timers_.add(timer);
  if (seeded_.timers == Timers::any) offer(timer);
}

void VirtualClock::disarm(TaskTimer& timer) noexcept {
  withdraw(timer);
  timers_.remove(timer);
}

void VirtualClock::withdraw(TaskTimer& timer) noexcept {
  offers_.withdraw(timer.offer);
  if (offered_ == &timer) offered_ = nullptr;
}

void VirtualClock::offer(TaskTimer& timer) {
  offers_.add(timer.offer, &timer) = {timer.task.id, trace::Op::timer, true, no_index, {}, timer.nesting, timer.where};
}

[[gnu::noinline]] void VirtualClock::offer_earliest(std::uint64_t steps_taken) {
  TaskTimer& earliest = static_cast<TaskTimer&>(*timers_.front());
  const bool may_jump = std::exchange(may_jump_, false);
  if (offered_ == &earliest) return;
  if (offered_) withdraw(*offered_);

  // A task that spins may be waiting for a sleeper. So before the step limit can be reached, the clock starts to jump.
  constexpr std::uint64_t jumps = 1000;
  const std::uint64_t half = seeded_.step_limit / 2;
  const bool overdue = may_jump || (steps_taken >= half && steps_taken % (half / jumps + 1) == 0);
  if (seeded_.timers == Timers::racing || earliest.deadline <= now_ || offers_.steps().empty() || overdue) {
    offered_ = &earliest;
    offer(earliest);
  }
}

void VirtualClock::tick(trace::Op op) {
  using namespace std::chrono_literals;
  if (seeded_.timers != Timers::patient) return;
  // A task that yields is waiting, so time passes faster for it.
  if (now_ < sync::Instant::max() - 20us) now_ += op == trace::Op::yield ? 10us : 100ns;
}

void VirtualClock::fire(TaskTimer& timer) noexcept {
  now_ = std::max(now_, timer.deadline);
  withdraw(timer);
  timers_.fire(timer);
}

}  // namespace twinrun::detail
