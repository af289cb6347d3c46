// bench_search WORKLOAD WORKERS SIZE: SIZE executions of a small program, or the steps of a crowd of SIZE tasks.
#include <deque>
#include <string>
#include <string_view>

#include <twinrun/testing.hpp>

#include "workloads.hpp"

namespace bench {
namespace {

constexpr Count steps_of_a_crowd = 10'000;
constexpr Count runs_of_a_crowd = 200;

Count increments(int each) {
  twinrun::Mutex<Count> counter(0);
  twinrun::scope([&](twinrun::Scope& scope) {
    for (int task = 0; task < 3; ++task) {
      scope.spawn([&counter, each] {
        for (int turn = 0; turn < each; ++turn) must(counter.with_mut([](Count& value) { ++value; }));
      });
    }
  });
  return must(counter.with([](Count value) { return value; }));
}

void count_to_ten(const twinrun::Sender<Count>& numbers) {
  for (Count number = 1; number <= 10; ++number) must(numbers.send(number));
}

void square(const twinrun::Receiver<Count>& numbers, const twinrun::Sender<Count>& squares) {
  while (const auto number = numbers.recv()) must(squares.send(*number * *number));
}

Count pipeline() {
  auto numbers = twinrun::channel<Count>(2);
  auto squares = twinrun::channel<Count>(2);
  return twinrun::scope([&](twinrun::Scope& scope) {
    scope.spawn(count_to_ten, std::move(numbers.first));
    scope.spawn(square, std::move(numbers.second), std::move(squares.first));
    Count total = 0;
    while (const auto value = squares.second.recv()) total += *value;
    return total;
  });
}

/// Each task takes two steps for each turn at its mutex, and its `spawn` and its `end` are two more.
Count crowd(Count tasks, Count mutexes) {
  const Count turns = steps_of_a_crowd / tasks / 2 - 1;
  std::deque<twinrun::Mutex<Count>> counters;
  for (Count index = 0; index < mutexes; ++index) counters.emplace_back(0);
  Count total = 0;
  twinrun::scope([&](twinrun::Scope& scope) {
    for (Count task = 0; task < tasks; ++task) {
      scope.spawn([&counter = counters[task % mutexes], &total, turns] {
        for (Count turn = 0; turn < turns; ++turn) must(counter.with_mut([](Count& value) { ++value; }));
        total += turns;
      });
    }
  });
  return total;
}

template <class Program>
WorkDone executions(const std::string& strategy, Count runs, Program program) {
  Count total = 0;
  const auto finding = twinrun::explore({.runs = runs, .strategy = strategy}, [&] { total += program(); });
  if (finding.verdict != twinrun::Verdict::pass) throw std::runtime_error(finding.report);
  return {finding.runs, total};
}

WorkDone crowd_steps(const std::string& strategy, Count tasks, Count mutexes) {
  if (tasks == 0 || tasks > steps_of_a_crowd / 4) throw std::invalid_argument("a crowd has 1 to 2500 tasks");
  const WorkDone work = executions(strategy, runs_of_a_crowd, [=] { return crowd(tasks, mutexes); });
  return {2 * (work.checksum + work.operations * tasks), work.checksum};
}

bool remove_prefix(std::string& name, std::string_view prefix) {
  const bool has_it = name.starts_with(prefix);
  if (has_it) name.erase(0, prefix.size());
  return has_it;
}

WorkDone perform(std::string name, Count size) {
  if (remove_prefix(name, "crowd-")) return crowd_steps(name, size, size);
  if (remove_prefix(name, "shared-crowd-")) return crowd_steps(name, size, 1);
  const Named<Count (*)()> programs = {{"increment-1", [] { return increments(1); }},
                                       {"increment-10", [] { return increments(10); }},
                                       {"pipeline", pipeline}};
  const std::string strategy = remove_prefix(name, "auto-") ? "auto" : "random";
  return executions(strategy, size, find(programs, name));
}

void answer(const BenchRequest& request) {
  measure([&] { return perform(request.workload, request.size); });
}

}  // namespace
}  // namespace bench

int main(int count, char** words) { return bench::serve(count, words, bench::answer); }
