// Something that internals mode can run: a built-in case, or a scenario.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <twinrun/oracle/scenario.hpp>
#include <twinrun/reports/failure.hpp>

#include "subject/subject.hpp"

namespace twinrun::internals {

/// What became of a run in which the runtime broke none of its own rules.
struct Judgement {
  std::optional<reports::Failure> failure{};
  bool is_open = false;  ///< The oracle could not decide.
};

/// A run of a scenario went past one of its limits.
struct PastLimit : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

struct Workload {
  std::string name;
  std::string source{};  ///< Of a scenario.
  /// Runs it once, as the main thread of the subject.
  std::function<void(const Setup&)> run;
  /// After a run that has ended, and outside the search.
  std::function<Judgement()> judge = [] { return Judgement(); };
  std::uint64_t step_limit = 0;
  bool (*suits)(const Setup&) = [](const Setup& setup) { return setup.mode == Setup::Mode::free; };
  unsigned cost = 1;      ///< It gets only one in so many of the runs.
  bool is_small = false;  ///< It is searched exhaustively before it is sampled.
  bool may_leak = false;  ///< A task's frames may be dropped in it, with what they own.
};

std::vector<Workload> built_in_cases();

/// Each run must end in an outcome that the oracle allows, and what each task saw must fit some schedule. Throws
/// oracle::LimitExceeded, and `judge` throws PastLimit.
Workload workload_of(oracle::Scenario scenario);

}  // namespace twinrun::internals
