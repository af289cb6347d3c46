// What belongs to a task, from its start to its end.
#include <array>
#include <cfenv>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include <twinrun/core/task_record.hpp>
#include <twinrun/launch/execute.hpp>
#include <twinrun/launch/random_strategy.hpp>

#include "checking.hpp"

namespace twinrun::candidate {
namespace {

constexpr const char* exceptions_are_shared = "a task saw the exceptions in flight of another";

/// Lets other tasks run, in both ways.
void switch_away() { yield(), std::ignore = sleep(200us); }

void keep_exceptions(int own) {
  require(std::uncaught_exceptions() == 0 && !std::current_exception(), exceptions_are_shared);
  bool was_alone = false;
  try {
    const std::shared_ptr<void> unwinding(nullptr,
                                          [&](void*) { switch_away(), was_alone = std::uncaught_exceptions() == 1; });
    throw std::runtime_error(std::to_string(own));
  } catch (...) {
    const std::exception_ptr caught = std::current_exception();
    switch_away();
    require(was_alone && std::current_exception() == caught, exceptions_are_shared);
  }
}

void keep_own_state(int own) {
  static const TaskLocal<int> number;
  *number = own;
  std::fesetround(own % 2 == 0 ? FE_UPWARD : FE_DOWNWARD);
  const int mode = std::fegetround();  // WebAssembly has only one.
  switch_away();
  const int later_mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  require(later_mode == mode, "a task's rounding mode changed while it was switched out");
  require(*number == own, "a task was not current again after a switch");
}

/// More tasks than a runtime is likely to have threads.
void in_many_tasks(void (*act)(int own)) {
  scope([act](Scope& tasks) {
    for (int own = 0; own < 64; ++own) tasks.spawn([act, own] { act(own); });
  });
}

void exceptions_follow(Runtime runtime) {
  run_on(runtime, [] { in_many_tasks(keep_exceptions); });
}

void state_follows(Runtime runtime) {
  run_on(runtime, [] { in_many_tasks(keep_own_state); });
}

/// Writes to every page on the way down, until an operation panics.
[[gnu::noinline]] void dive(std::size_t& used) {
  std::array<volatile char, 2048> frame;
  frame.front() = 0;
  used += frame.size();
  std::ignore = cancelled();
  if (used < SIZE_MAX) dive(used);
  frame.back() = 0;
}

/// A runtime that gives a task too little crashes here.
void whole_stack(Runtime runtime) {
  run_on(runtime, [] {
    for (const std::size_t size : {64 << 10, 2 << 20}) {
      std::size_t used = 0;
      scope([&](Scope& tasks) {
        require(tasks.spawn({.stack_size = size}, [&] { dive(used); }).wait().has_value(),
                "a task went on past its limit");
      });
      require(used > size / 2, "a task had less stack than it asked for");
    }
  });
}

void tasks_are_released(Runtime runtime) {
  constexpr int count = 500;
  std::vector<TaskHandle> handles;
  run_on(runtime, [&] {
    Latch all_live(count);
    scope([&](Scope& tasks) {
      for (int made = 0; made < count; ++made)
        handles.push_back(tasks.spawn([&] { all_live.arrive_and_wait().value(); }));
    });
  });
  // Only the handle's own reference is left.
  for (const TaskHandle& handle : handles)
    require(detail::record_of(handle).counts.references.load() == 1, "a task was not released by the end of its run");
  require(backend::current_schedulable() == nullptr, "a task was still current after its run");
}

void seeded_stepping(Runtime runtime) {
  const auto trace_for = [&](std::uint64_t seed, unsigned workers) {
    launch::RandomStrategy strategy(seed);
    const detail::Settings settings{.workers = workers,
                                    .stack_size = 64 << 10,
                                    .seeded = {.strategy = &strategy, .traced = true, .migration_seed = workers}};
    const detail::Ending ending =
        launch::execute(runtime, settings, [] { in_many_tasks(keep_exceptions), in_many_tasks(keep_own_state); });
    if (ending.failure) std::rethrow_exception(ending.failure);
    return ending.execution.events;
  };
  for (const std::uint64_t seed : {1, 2}) require(trace_for(seed, 1) == trace_for(seed, 3), "one seed gave two traces");
}

constexpr auto listed_task_contracts = std::to_array<Contract>({
    {"exceptions_follow", "task-state-follows", exceptions_follow},
    {"state_follows", "task-state-follows", state_follows},
    {"whole_stack", "stack-limit", whole_stack},
    {"tasks_are_released", "tasks-are-released", tasks_are_released},
    {"seeded_stepping", "seeded-stepping", seeded_stepping, Needs::seeds},
});

}  // namespace

std::span<const Contract> task_contracts() { return listed_task_contracts; }

}  // namespace twinrun::candidate
