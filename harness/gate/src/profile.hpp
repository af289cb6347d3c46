#pragma once

#include <cstdint>
#include <string_view>

#include <twinrun/checks/check.hpp>

namespace twinrun::gate {

/// How much a gate does. All are counts, so that a wave is the same on a slow machine.
struct Profile {
  std::string_view name;
  std::uint64_t seeds = 0;  ///< For each scenario.
  std::uint64_t depth = 0;  ///< Multiplies the budgets of free runs, exhaustive search and hunting, and a test's own.
  std::uint64_t program_seeds = 0;
  std::uint64_t fuzz_cases = 0;
  std::uint64_t internals_runs = 0;

  checks::CheckOptions check_options(std::uint64_t first_seed) const;
};

/// Throws application::InputError.
const Profile& profile_called(std::string_view name);

}  // namespace twinrun::gate
