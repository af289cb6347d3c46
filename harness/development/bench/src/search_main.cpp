// bench_search WORKLOAD WORKERS SIZE: SIZE executions of a small program, under the random strategy.
#include <twinrun/testing.hpp>

#include "workloads.hpp"

namespace bench {
namespace {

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

void answer(const BenchRequest& request) {
  const Named<Count (*)()> programs = {{"increment-1", [] { return increments(1); }},
                                       {"increment-10", [] { return increments(10); }},
                                       {"pipeline", pipeline}};
  const auto program = find(programs, request.workload);
  measure([&]() -> WorkDone {
    Count total = 0;
    const auto finding = twinrun::explore({.runs = request.size, .strategy = "random"}, [&] { total += program(); });
    if (finding.verdict != twinrun::Verdict::pass) throw std::runtime_error(finding.report);
    return {finding.runs, total};
  });
}

}  // namespace
}  // namespace bench

int main(int count, char** words) { return bench::serve(count, words, bench::answer); }
