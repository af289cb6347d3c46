#include "local_descriptors.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>

namespace twinrun::plain {

void LocalDescriptors::add_timer(int descriptor, clockid_t clock) {
  add(descriptor);
  timers_[descriptor] = {.clock = clock};
}

void LocalDescriptors::remove(int descriptor) {
  watched_by_.erase(descriptor);
  timers_.erase(descriptor);
  for (auto& [epoll, watched] : watched_by_) watched.erase(descriptor);
}

void LocalDescriptors::watch(int epoll, int descriptor, bool is_watched) {
  if (!contains(epoll)) return;
  watched_by_[epoll].erase(descriptor);
  if (is_watched) watched_by_[epoll].insert(descriptor);
}

bool LocalDescriptors::is_self_contained(int descriptor) const {
  return contains(descriptor) &&
         std::ranges::all_of(watched_by_.at(descriptor), [this](int watched) { return is_self_contained(watched); });
}

LocalDescriptors::Timer* LocalDescriptors::find_timer(int descriptor) {
  const auto found = timers_.find(descriptor);
  return found == timers_.end() ? nullptr : &found->second;
}

void LocalDescriptors::fire_timers(std::chrono::nanoseconds now) {
  for (auto& [descriptor, timer] : timers_) {
    if (!timer.due || *timer.due > now) continue;
    const bool repeats = timer.interval.count() != 0;
    const auto times = repeats ? 1 + (now - *timer.due) / timer.interval : 1;
    timer.due = repeats ? std::optional(*timer.due + times * timer.interval) : std::nullopt;
    eventfd_write(descriptor, times);
  }
}

std::optional<std::chrono::nanoseconds> LocalDescriptors::next_due() const {
  std::optional<std::chrono::nanoseconds> next;
  for (const auto& [descriptor, timer] : timers_) {
    if (timer.due && (!next || *timer.due < *next) && !is_ready(descriptor, POLLIN)) next = timer.due;
  }
  return next;
}

bool is_ready(int descriptor, short events) {
  pollfd asked{.fd = descriptor, .events = events};
  return descriptor < 0 || poll(&asked, 1, 0) != 0;
}

}  // namespace twinrun::plain
