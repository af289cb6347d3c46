// bench_runtime p1|p2|seeded-p1|seeded-p2 WORKLOAD WORKERS SIZE
#include <cstdlib>

#include <twinrun/launch/execute.hpp>
#include <twinrun/launch/random_strategy.hpp>

#include "repeat.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

using twinrun::Runtime;

void run_free(Runtime runtime, const BenchRequest& request) {
  Named<Workload> workloads = runtime_workloads();
  workloads.merge(request_workloads());
  workloads.merge(waiting_workloads());
  workloads.merge(growth_workloads());
  const auto once = [workload = find(workloads, request.workload), &request] { return workload(request.size); };

  twinrun::Config config{.runtime = runtime, .workers = request.workers};
  if (request.workload == "park") config.stack_size = 64 << 10;
  if (request.workload.ends_with("-compact")) setenv("TWINRUN_COMPACT_STACKS", "1", 1);
  const bool repeated = growth_workloads().contains(request.workload);
  twinrun::run(config, [&] {
    if (repeated) once();  // Or the large size would be timed mostly on cold stacks, and the small one on warm.
    measure([&] { return repeated ? repeat(once) : once(); });
  });
}

/// As the checks run a program: traced, under the random strategy. An operation is a step.
void run_seeded(Runtime runtime, const BenchRequest& request) {
  const Workload workload = find(growth_workloads(), request.workload);
  const auto once = [&]() -> WorkDone {
    twinrun::launch::RandomStrategy strategy(0);
    WorkDone work;
    const auto ending = twinrun::launch::execute(runtime, {.seeded = {.strategy = &strategy, .traced = true}},
                                                 [&] { work = workload(request.size); });
    if (ending.execution.outcome.verdict != twinrun::Verdict::pass) throw std::runtime_error("the run did not pass");
    return {ending.execution.steps, work.checksum};
  };
  once();
  measure([&] { return repeat(once); });
}

struct Contender {
  void (*run)(Runtime, const BenchRequest&);
  Runtime runtime;
};

void answer(const BenchRequest& request) {
  const Named<Contender> contenders = {{"p1", {run_free, Runtime::p1}},
                                       {"p2", {run_free, Runtime::p2}},
                                       {"seeded-p1", {run_seeded, Runtime::p1}},
                                       {"seeded-p2", {run_seeded, Runtime::p2}}};
  const Contender subject = find(contenders, request.subject);
  subject.run(subject.runtime, request);
}

}  // namespace
}  // namespace bench

int main(int count, char** words) { return bench::serve(count, words, bench::answer); }
