// One race each, so that every schedule with a preemption or two can be tried.
#include <array>
#include <tuple>

#include <twinrun/scheduling.hpp>
#include <twinrun/semaphore.hpp>
#include <twinrun/suspension.hpp>
#include <twinrun/time.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

void small_steal(Outside&) {
  Score runs;
  together({{"first", [&] { runs.add(); }}, {"second", [&] { runs.add(); }}});
  require(runs.get() == 2, "each task runs exactly once");
}

void small_blocked_worker(Outside&) { block_until_helped(); }

void small_roam(Outside&) {
  const TaskHandle roamer = this_task();
  with_scope([&](Scope& scope) {
    start(scope, {.name = "waker", .domain = 1}, [&] { resume(roamer); });
    roam(1);
    suspend();
  });
}

void small_waker(Outside& outside) {
  outside.start([waker = Waker()] { waker.wake(); });
  suspend();
}

void small_sleep(Outside&) { std::ignore = sleep(std::chrono::microseconds(10)); }

void small_cancel(Outside&) {
  Semaphore never(0);
  with_scope([&](Scope& scope) { start(scope, {.name = "waiter"}, [&] { std::ignore = never.acquire(); }).cancel(); });
}

constexpr auto listed_small_cases = std::to_array<Case>({
    {"small_steal", small_steal},
    {"small_blocked_worker", small_blocked_worker, on_two_threads},
    {.name = "small_roam", .program = small_roam, .domains = 2},
    {"small_waker", small_waker},
    {"small_sleep", small_sleep},
    {"small_cancel", small_cancel},
});

}  // namespace

std::span<const Case> small_cases() { return listed_small_cases; }

}  // namespace twinrun::internals
