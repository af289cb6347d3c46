// Descriptors that only the program itself can make ready: the pipes, socket pairs, eventfds and timerfds that a run
// has made, and the epoll sets that hold nothing else. They are real, but a wait for one can be under the schedule.
#pragma once

#include <chrono>
#include <ctime>
#include <map>
#include <optional>
#include <set>

namespace twinrun::plain {

class LocalDescriptors {
 public:
  /// A timerfd is really an eventfd, to which `fire_timers` adds.
  struct Timer {
    clockid_t clock = CLOCK_MONOTONIC;
    std::optional<std::chrono::nanoseconds> due{};  ///< From the start of the run.
    std::chrono::nanoseconds interval{};
  };

  void add(int descriptor) { watched_by_[descriptor].clear(); }
  void add_timer(int descriptor, clockid_t clock);
  void remove(int descriptor);
  void watch(int epoll, int descriptor, bool is_watched);

  bool contains(int descriptor) const { return watched_by_.contains(descriptor); }
  /// Whether it and all that it watches are local.
  bool is_self_contained(int descriptor) const;
  Timer* find_timer(int descriptor);

  void fire_timers(std::chrono::nanoseconds now);
  /// When the next timer becomes readable.
  std::optional<std::chrono::nanoseconds> next_due() const;

 private:
  std::map<int, std::set<int>> watched_by_;  ///< Only an epoll set watches any.
  std::map<int, Timer> timers_;
};

/// Whether one of poll's `events` holds now, or a call would fail at once.
bool is_ready(int descriptor, short events);

}  // namespace twinrun::plain
