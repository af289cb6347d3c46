#pragma once

#include <cstdint>
#include <functional>

#include <twinrun/config.hpp>
#include <twinrun/core/settings.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::search {

/// What is searched: a scenario or a C++ body. Any verdict but `pass` and `inconclusive` is a failure, so whoever has
/// more to check, such as the oracle's opinion, does so in `execute` and changes the verdict.
struct Program {
  std::function<trace::Execution(Runtime, const detail::Seeded&)> execute;
  detail::Timers timers = detail::Timers::any;
  std::uint64_t step_limit = 1'000'000;
  Runtime runtime = Runtime::p2;

  trace::Execution run(detail::Strategy& strategy, bool traced) const {
    return execute(runtime, {.strategy = &strategy, .timers = timers, .step_limit = step_limit, .traced = traced});
  }
  /// Calls it endless after `steps`. A lower `step_limit` would not do: a patient clock jumps when it nears that.
  trace::Execution run_at_most(std::uint64_t steps, detail::Strategy& strategy, bool traced) const;
};

inline bool is_failure(Verdict verdict) { return verdict != Verdict::pass && verdict != Verdict::inconclusive; }

}  // namespace twinrun::search
