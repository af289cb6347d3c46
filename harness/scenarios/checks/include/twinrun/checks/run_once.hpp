// One execution of a scenario, as `twinrun run` makes it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <twinrun/checks/hooks.hpp>
#include <twinrun/config.hpp>
#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/trace/execution.hpp>

namespace twinrun::checks {

/// Which free runs get `events`: the schedule by which the oracle explains them, if it finds one.
enum class Explain : std::uint8_t { never, failure, always };

struct RunOptions {
  Runtime runtime = Runtime::p2;
  unsigned workers = 1;
  /// Set: a traced run under the schedule that `check` takes for this seed. Unset: a free run with real durations.
  std::optional<std::uint64_t> seed{};
  /// Gets each printed line, also those of a livelock. In a free run that is at once, on the task that printed it.
  std::function<void(std::string_view)> on_line{};
  oracle::Limits limits{};
  Explain explain = Explain::never;
};

/// The verdict is `livelock` only if the oracle confirms it. Any other execution that reaches `limits.steps` throws
/// oracle::LimitExceeded, as does one that goes past another limit.
trace::Execution run_once(const oracle::Scenario& scenario, const RunOptions& options = {}, const Hooks& hooks = {});

}  // namespace twinrun::checks
