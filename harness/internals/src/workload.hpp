// Something that internals mode can run: a built-in case, or a scenario.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/config.hpp>
#include <twinrun/oracle/scenario.hpp>
#include <twinrun/reports/failure.hpp>

namespace twinrun::internals {

struct Setup {
  Runtime runtime = Runtime::p2;
  unsigned workers = 2;
};

/// What became of a run in which the runtime broke none of its own rules.
struct Judgement {
  std::optional<reports::Failure> failure{};
  bool is_open = false;  ///< The oracle could not decide.
};

struct Workload {
  std::string name;
  std::string source{};  ///< Of a scenario.
  /// Runs it once, as thread 0 of the machine.
  std::function<Judgement(const Setup&)> run;
  std::uint64_t step_limit = 0;
  std::optional<Setup> only_on{};         ///< Unset: P2 with 2 or 3 workers, and P1.
  std::optional<unsigned> preemptions{};  ///< Set: it is small, and is searched exhaustively.
};

const std::vector<Workload>& built_in_cases();

/// Each run must end in an outcome that the oracle allows, and what each task saw must fit some schedule. Throws
/// oracle::LimitExceeded, now or from a run.
Workload subject_of(oracle::Scenario scenario);

}  // namespace twinrun::internals
