#include <mutex>
#include <tuple>
#include <utility>

#include <twinrun/backend/timers.hpp>

namespace twinrun::detail {

bool TimerQueue::add(Timer& timer) {
  const std::lock_guard held(lock_);
  heap_.emplace_back();
  timer.queue_ = this;
  settle({timer.deadline, &timer}, heap_.size() - 1);
  if (timer.position_ != 0) return false;
  if (timer.deadline < quiet_until()) quiet_until_.store(timer.deadline);
  publish_earliest();
  return true;
}

void TimerQueue::remove(Timer& timer) noexcept {
  const std::lock_guard held(lock_);
  if (timer.position_ != Timer::unqueued) unqueue(timer);
}

void TimerQueue::fire_due(std::span<TimerQueue> queues, sync::Instant now) noexcept {
  while (true) {
    TimerQueue* first = nullptr;
    sync::Instant due = sync::Instant::max();
    for (TimerQueue& queue : queues) {
      if (const sync::Instant until = queue.quiet_until(); until < due) std::tie(first, due) = std::pair(&queue, until);
    }
    if (due > now) return;
    const std::lock_guard held(first->lock_);
    if (first->earliest() <= due) first->fire(*first->front());
    // Only now, so that no other thread goes on to a later timer before this one has fired.
    first->quiet_until_.store(first->earliest());
  }
}

void TimerQueue::fire(Timer& timer) noexcept {
  unqueue(timer);
  timer.fire();
}

void TimerQueue::unqueue(Timer& timer) noexcept {
  const std::size_t position = std::exchange(timer.position_, Timer::unqueued);
  const Entry last = heap_.back();
  heap_.pop_back();
  if (position < heap_.size()) settle(last, position);
  if (position == 0) publish_earliest();
}

/// Puts `entry` into the hole at `position`, which first moves up or down to where the entry belongs.
void TimerQueue::settle(Entry entry, std::size_t position) noexcept {
  const auto fill_from = [&](std::size_t other) {
    heap_[position] = heap_[other];
    heap_[position].timer->position_ = position;
    position = other;
  };
  while (position > 0 && entry.deadline < heap_[(position - 1) / 2].deadline) fill_from((position - 1) / 2);
  for (std::size_t child = 2 * position + 1; child < heap_.size(); child = 2 * position + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].deadline < heap_[child].deadline) ++child;
    if (entry.deadline <= heap_[child].deadline) break;
    fill_from(child);
  }
  heap_[position] = entry;
  entry.timer->position_ = position;
}

void TimerQueue::publish_earliest() noexcept {
  earliest_.store(heap_.empty() ? sync::Instant::max() : heap_.front().deadline);
}

}  // namespace twinrun::detail
