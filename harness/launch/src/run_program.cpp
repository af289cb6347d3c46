#include <exception>

#include <twinrun/harness/environment.hpp>
#include <twinrun/harness/execute.hpp>
#include <twinrun/harness/random_strategy.hpp>
#include <twinrun/run.hpp>

namespace twinrun::detail {

void run_program(const Config& wishes, FunctionRef<void()> body) {
  const Config config = harness::complete(wishes);
  harness::RandomStrategy strategy(config.seed.value_or(0));
  const Settings settings{
      .workers = *config.workers,
      .domains = config.domains,
      .stack_size = config.stack_size,
      .fixed_stacks = config.fixed_stacks,
      // Not pinned, since the threads and processes that the program starts would inherit that.
      .seeded = {.strategy = config.seed ? &strategy : nullptr, .pinned = false},
      .capture = false,
  };
  const Ending ending = harness::execute(*config.runtime, settings, body);
  if (ending.failure) std::rethrow_exception(ending.failure);
  if (ending.execution.outcome.verdict == Verdict::deadlock) throw Deadlock(describe_deadlock(ending.execution));
}

}  // namespace twinrun::detail
