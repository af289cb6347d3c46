// Each of these runs as a task.
#pragma once

#include <vector>

#include <twinrun/twinrun.hpp>

#include "protocol.hpp"

namespace bench {

/// Those that the peers run too, and `reduce`.
Named<Workload> runtime_workloads();
/// Those shaped like a server: many independent requests, with deadlines.
Named<Workload> request_workloads();
/// Those that measure the memory of tasks that wait.
Named<Workload> waiting_workloads();
/// Those whose size is a number of tasks, timers, nested scopes or steps, to show how the cost of an operation grows.
Named<Workload> growth_workloads();

/// Runs `body(index)` in `count` tasks, and `meanwhile()` in this one, and adds up the tasks' results.
template <class F, class Meanwhile = void (*)()>
Count sum_of_tasks(Count count, const F& body, Meanwhile meanwhile = [] {}) {
  return twinrun::scope([&](twinrun::Scope& scope) {
    std::vector<twinrun::Task<Count>> tasks;
    tasks.reserve(count);
    for (Count index = 0; index < count; ++index) tasks.push_back(scope.spawn(body, index));
    meanwhile();
    Count total = 0;
    for (auto& task : tasks) total += task.join();
    return total;
  });
}

/// Nothing in a benchmark is cancelled or closed early, so a failure is a fault.
template <class Result>
auto must(Result result) {
  if (!result) throw std::runtime_error("an operation failed");
  return *std::move(result);
}

}  // namespace bench
