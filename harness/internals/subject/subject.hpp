// What the helper calls in the second build of the library, which is the subject of its search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string_view>

#include <twinrun/checks/check.hpp>
#include <twinrun/config.hpp>
#include <twinrun/core/settings.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/runner/runner.hpp>

namespace twinrun::internals {

/// How one run is set up.
struct Setup {
  enum class Sizes : bool { small, shipped };
  /// In the last two the subject is itself seeded, and the search is of the threads that hand its turn on.
  enum class Mode : std::uint8_t { free, seeded, seeded_and_migrating };

  Runtime runtime = Runtime::p2;
  unsigned workers = 2;
  Sizes sizes = Sizes::small;
  detail::Timers timers = detail::Timers::patient;
  Mode mode = Mode::free;
};

/// What the search has to know of a built-in case.
struct CaseFacts {
  std::string_view name;
  bool (*suits)(const Setup&);
  unsigned cost;  ///< It gets only one in so many of the runs.
  bool is_small;  ///< It has few enough schedules to try them all.
  bool may_leak;
};

namespace subject {

std::size_t case_count();
CaseFacts case_facts(std::size_t index);

// The next two run under the search, where all that they allocate ends with the run.

void run_case(std::size_t index, const Setup& setup);
/// Calls `keep` with what the tasks saw, or `refuse` with what the runner threw.
void run_scenario(const oracle::Scenario& scenario, const runner::Observed& how,
                  detail::FunctionRef<void(const runner::Observations&)> keep,
                  detail::FunctionRef<void(const std::exception&)> refuse);

/// For the end of a run.
std::size_t stacks_in_use();

/// `checks::check` on this build, outside the search.
reports::ScenarioResult check(const oracle::Scenario& scenario, const checks::CheckOptions& options,
                              const checks::Hooks& hooks);

/// Where the library is loaded, and the function that each of its blocks of code calls first.
struct BlockHook {
  std::uintptr_t base;
  std::uintptr_t function;
};
BlockHook block_hook();

}  // namespace subject
}  // namespace twinrun::internals
