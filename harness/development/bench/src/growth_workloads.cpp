#include <chrono>

#include "workloads.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

/// `size` tasks are alive at once, and each yields ten times.
WorkDone many_tasks(Count size) {
  twinrun::Semaphore start(0);
  const auto take_turns = [&](Count index) {
    must(start.acquire());
    for (int turn = 0; turn < 10; ++turn) twinrun::yield();
    return index;
  };
  return {size * 10, sum_of_tasks(size, take_turns, [&] { start.release(size); })};
}

/// `size` sleepers keep their timers armed, while one task arms and disarms others whose deadlines fall among them.
WorkDone many_timers(Count size) {
  const auto scattered = [](Count index) { return 1h + std::chrono::seconds(index * 7919 % 3600); };
  const Count timeouts = size * 10;
  twinrun::Semaphore asleep(0);
  Count finished = 0;
  twinrun::scope([&](twinrun::Scope& scope) {
    for (Count index = 0; index < size; ++index) {
      scope.spawn([&, index] {
        asleep.release();
        std::ignore = twinrun::sleep(scattered(index));
      });
    }
    must(asleep.acquire(size));
    for (Count index = 0; index < timeouts; ++index) {
      finished += must(twinrun::timeout(scattered(index), [] { return twinrun::Result<Count>(1); }));
    }
    scope.cancel();
  });
  return {timeouts, finished};
}

Count relay(Count messages) {
  auto ends = twinrun::channel<Count>(4);
  const auto consume = [&](Count) {
    Count total = 0;
    while (const auto value = ends.second.recv()) total += *value;
    return total;
  };
  return sum_of_tasks(1, consume, [&] {
    for (Count value = 0; value < messages; ++value) must(ends.first.send(value));
    ends.first.close();
  });
}

Count relay_within(Count scopes, Count messages) {
  if (scopes == 0) return relay(messages);
  return twinrun::scope([=](twinrun::Scope&) { return relay_within(scopes - 1, messages); });
}

/// Messages pass at the bottom of `size` scopes. One task opens them all, since in a chain of tasks the names, and
/// so the trace's lines, would grow too.
WorkDone deep_scopes(Count size) { return {size * 100, relay_within(size, size * 100)}; }

WorkDone long_trace(Count size) { return {size, relay(size)}; }

}  // namespace

Named<Workload> growth_workloads() {
  return {{"tasks", many_tasks}, {"timers", many_timers}, {"depth", deep_scopes}, {"length", long_trace}};
}

}  // namespace bench
