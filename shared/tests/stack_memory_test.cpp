// The memory of stacks goes back to the system when their tasks have ended, but not that which is soon needed again.
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <memory>
#include <thread>

#include <twinrun/net/blocking.hpp>
#include <twinrun/platform/sanitizers.hpp>

#include "support/every_runtime.hpp"

// A sanitizer's own record of the memory stays.
#if !TWINRUN_ASAN && !TWINRUN_TSAN

namespace twinrun::test {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;
constexpr int burst_tasks = 256;

std::int64_t resident_memory() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

long page_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

template <std::size_t bytes>
void touch_stack() {
  std::array<volatile char, bytes> frame;
  for (std::size_t at = 0; at < frame.size(); at += 4096) frame[at] = 1;
}

/// Has `count` tasks call `work` and live at the same time. Every 64th of them goes to `survivors`, if there are any.
void burst(int count, void (*work)(), Scope* survivors = nullptr) {
  const auto arrived = std::make_shared<Semaphore>(0);
  const auto stay = [=] {
    work();
    arrived->release();
    std::ignore = wait_for_cancellation();
  };
  scope([&](Scope& tasks) {
    for (int i = 0; i < count; ++i) (survivors && i % 64 == 0 ? *survivors : tasks).spawn(stay);
    std::ignore = arrived->acquire(count);
    tasks.cancel();
  });
}

/// Remembers how much memory the process held at first. A burst adds 128 MiB.
class MemoryGauge {
 public:
  bool is_back() const { return resident_memory() - before_ < 24 * mebibyte; }

  /// The deadline only keeps a failure from hanging.
  template <class F>
  bool comes_back_during(F activity) const {
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (!is_back() && std::chrono::steady_clock::now() < deadline) activity();
    return is_back();
  }

 private:
  std::int64_t before_ = resident_memory();
};

SUITE_ON_EVERY_RUNTIME(StackMemory);
TWINRUN_SUITE_ON(StackMemoryInARun, (std::vector<Config>{{Runtime::p1, 1}, {Runtime::p2, 1}, {Runtime::p2, 8}}));

TEST_P(StackMemory, IsBackWhenRunReturns) {
  const MemoryGauge memory;
  run([] { burst(burst_tasks, touch_stack<mebibyte / 2>); });
  EXPECT_TRUE(memory.is_back());
}

TEST_P(StackMemory, OfShallowTasksIsKeptForTheNextRun) {
  constexpr int tasks = 1000;
  // The large task makes a sweep worth while. By the second, the stacks of earlier tests have made room.
  for (int sweep = 0; sweep < 2; ++sweep) {
    run_scope([](Scope& large) {
      large.spawn({.stack_size = 64 * mebibyte}, touch_stack<32 * mebibyte>).join();
      burst(tasks, [] {});
    });
  }
  const long before = page_faults();
  run([] { burst(tasks, [] {}); });
  // A fresh stack costs P2 at least one fault, and P1 two. P1's threads also take memory from the heap.
  EXPECT_LT(page_faults() - before, GetParam().runtime == Runtime::p1 ? 2 * tasks : tasks / 2);
}

TEST_P(StackMemoryInARun, ComesBackBesideSurvivorsWhileEveryTaskWaits) {
  const MemoryGauge memory;
  run_scope([&](Scope& survivors) {
    burst(burst_tasks, touch_stack<mebibyte / 2>, &survivors);
    // The watcher is no task, so that nothing but the sweep wakes the run.
    EXPECT_TRUE(blocking([&] { return memory.comes_back_during([] { std::this_thread::sleep_for(20ms); }); }));
    survivors.cancel();
  });
}

TEST_P(StackMemoryInARun, ComesBackWhileATaskStaysBusy) {
  const MemoryGauge memory;
  run([&] {
    burst(burst_tasks, touch_stack<mebibyte / 2>);
    EXPECT_TRUE(memory.comes_back_during([] { yield(); }));
  });
}

TEST_P(StackMemoryInARun, ComesBackWhileShallowTasksReuseTheStacks) {
  const MemoryGauge memory;
  Config config = GetParam();
  config.fixed_stacks = burst_tasks + 1;
  twinrun::run(config, [&] {
    burst(burst_tasks, touch_stack<mebibyte / 2>);
    EXPECT_TRUE(memory.comes_back_during([] { burst(burst_tasks, [] {}); }));
  });
}

}  // namespace
}  // namespace twinrun::test

#endif
