#include <exception>

#include <twinrun/launch/environment.hpp>
#include <twinrun/launch/execute.hpp>
#include <twinrun/launch/random_strategy.hpp>
#include <twinrun/platform/stack_sweeps.hpp>
#include <twinrun/run.hpp>

namespace twinrun::detail {

void run_program(const Config& wishes, FunctionRef<void()> body) {
  const Config config = launch::complete(wishes);
  launch::RandomStrategy strategy(config.seed.value_or(0));
  const Settings settings{
      .workers = *config.workers,
      .domains = config.domains,
      .stack_size = config.stack_size,
      .fixed_stacks = config.fixed_stacks,
      .compact_stacks = *config.compact_stacks,
      // Not pinned, since the threads and processes that the program starts would inherit that.
      .seeded = {.strategy = config.seed ? &strategy : nullptr, .pinned = false},
      .capture = false,
  };
  const Ending ending = launch::execute(*config.runtime, settings, body);
  sweep_stacks();
  if (ending.failure) std::rethrow_exception(ending.failure);
  if (ending.execution.outcome.verdict == Verdict::deadlock) throw Deadlock(describe_deadlock(ending.execution));
}

}  // namespace twinrun::detail
