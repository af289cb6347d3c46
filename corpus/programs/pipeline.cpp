// A pipeline that fans out and in again: numbers, their Collatz lengths by four workers, and the records among those.
// The source has no end, so the last stage stops it, and closing travels back up the channels.
#include <cstdint>
#include <map>
#include <stdexcept>

#include <twinrun/twinrun.hpp>

using namespace twinrun;

namespace {

struct Measured {
  std::uint64_t number;
  unsigned steps;
};

void count_up(Sender<std::uint64_t> numbers) {
  for (std::uint64_t number = 1; numbers.send(number);) ++number;
}

void measure(Receiver<std::uint64_t> numbers, Sender<Measured> results, std::uint64_t unlucky) {
  while (const Result<std::uint64_t> number = numbers.recv()) {
    if (*number == unlucky) throw std::runtime_error("a worker refused " + std::to_string(unlucky));
    unsigned steps = 0;
    for (std::uint64_t value = *number; value != 1; ++steps) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
    if (!results.send({*number, steps})) return;
  }
}

void restore_order(Receiver<Measured> results, Sender<Measured> ordered) {
  std::map<std::uint64_t, Measured> early;
  std::uint64_t next = 1;
  while (const Result<Measured> result = results.recv()) {
    early.emplace(result->number, *result);
    for (; early.contains(next); ++next) {
      if (!ordered.send(early.extract(next).mapped())) return;
    }
  }
}

/// Starts the stages, and gives the far end.
Receiver<Measured> start_pipeline(Scope& stages, std::uint64_t unlucky) {
  auto [numbers_in, numbers_out] = channel<std::uint64_t>(16);
  auto [results_in, results_out] = channel<Measured>(0);
  auto [ordered_in, ordered_out] = channel<Measured>(4);
  stages.spawn(count_up, std::move(numbers_in));
  for (int worker = 0; worker < 4; ++worker) stages.spawn(measure, numbers_out, results_in, unlucky);
  stages.spawn(restore_order, std::move(results_out), std::move(ordered_in));
  return std::move(ordered_out);
}

void print_records(Scope& stages) {
  const Receiver<Measured> ordered = start_pipeline(stages, 0);
  for (unsigned record = 0; record < 170;) {
    const Measured next = ordered.recv().value();
    if (next.steps <= record) continue;
    record = next.steps;
    print(next.number, "takes", record, "steps");
  }
}

void drain_with_a_failing_stage(Scope& stages) {
  const Receiver<Measured> ordered = start_pipeline(stages, 100);
  while (ordered.recv()) {
  }
}

}  // namespace

int main() {
  run([] {
    scope(print_records);
    try {
      scope(drain_with_a_failing_stage);
    } catch (const std::runtime_error& failure) {
      print("every stage stopped, since", failure.what());
    }
  });
}
