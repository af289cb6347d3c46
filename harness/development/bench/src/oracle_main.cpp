// bench_oracle checker|oracle WORKLOAD WORKERS SIZE
#include <twinrun/launch/random_strategy.hpp>
#include <twinrun/oracle/check.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/oracle/outcomes.hpp>
#include <twinrun/runner/runner.hpp>

#include "repeat.hpp"

namespace bench {
namespace {

namespace oracle = twinrun::oracle;

const oracle::Limits limits{
    .depth = 100'000, .tasks = 1'000'000, .steps = 100'000'000, .states = 100'000'000, .memory = 4ULL << 30};

/// Those of growth_workloads.cpp, with the same checksums, and one for the search. Each is a function of the size.
constexpr std::string_view workloads = R"(
let total = atomic(0)
let gate = semaphore(0)
let values = channel(4)

fn take_turns(index) {
  acquire(gate)
  for turn in 0..10 { yield() }
  add(total, index)
}
fn tasks(size) {
  scope {
    for index in 0..size { spawn take_turns(index) }
    for index in 0..size { release(gate) }
  }
}

fn sleeper() {
  release(gate)
  sleep(3600000)
}
fn timers(size) {
  scope {
    for index in 0..size { spawn sleeper() }
    for index in 0..size { acquire(gate) }
    for index in 0..size * 10 {
      timeout(3600000) { add(total, 1) }
    }
    cancel()
  }
}

fn consume() {
  sum = 0
  loop {
    value = recv(values)
    if value == closed { break }
    sum = sum + value
  }
  store(total, sum)
}
fn length(size) {
  scope {
    spawn consume()
    for value in 0..size { send(values, value) }
    close(values)
  }
}

fn within(scopes, messages) {
  if scopes == 0 {
    length(messages)
  } else {
    scope { within(scopes - 1, messages) }
  }
}
fn depth(size) { within(size, size * 100) }

fn racer() {
  for turn in 0..2 {
    seen = load(total)
    store(total, seen + 1)
  }
}
fn states(size) {
  scope {
    for index in 0..size { spawn racer() }
  }
}
)";

oracle::Scenario scenario_for(const BenchRequest& request) {
  const std::string call = request.workload + "(" + std::to_string(request.size) + ")";
  return oracle::parse(std::string(workloads) + "fn main() { " + call + "; sum = load(total); print(sum) }");
}

/// Random, but no timer fires while a task can go on, so that the timers pile up.
class Patient final : public twinrun::detail::Strategy {
 public:
  std::size_t pick(const twinrun::detail::World& world) override {
    while (true) {
      const std::size_t picked = random_.pick(world);
      if (world.enabled()[picked].op != twinrun::trace::Op::timer) return picked;
    }
  }
  std::size_t choose(const twinrun::detail::World&, const twinrun::detail::Choice&) override { return 0; }

 private:
  twinrun::launch::RandomStrategy random_{0};
};

/// An operation is an event.
void time_checker(const oracle::Scenario& scenario) {
  Patient strategy;
  const auto execution = twinrun::runner::Runner(scenario, limits).run(strategy);
  const oracle::Checker checker(scenario, limits);
  const auto once = [&]() -> WorkDone {
    if (const auto rejection = checker.check(execution).rejection) throw std::runtime_error(to_string(*rejection));
    return {execution.events.size(), std::stoull(execution.outcome.output.at(0))};
  };
  measure([&] { return repeat(once); });
}

/// An operation is a state, and the checksum is the number of outcomes.
void time_search(const oracle::Scenario& scenario) {
  measure([&]() -> WorkDone {
    const oracle::Outcomes found = oracle::outcomes(scenario, {.limits = limits});
    if (!found.complete) throw std::runtime_error(found.gave_up);
    return {found.states, found.allowed.size()};
  });
}

void answer(const BenchRequest& request) {
  const Named<void (*)(const oracle::Scenario&)> subjects = {{"checker", time_checker}, {"oracle", time_search}};
  find(subjects, request.subject)(scenario_for(request));
}

}  // namespace
}  // namespace bench

int main(int count, char** words) { return bench::serve(count, words, bench::answer); }
