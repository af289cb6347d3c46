#include "profile.hpp"

#include <algorithm>
#include <array>

#include <twinrun/application/errors.hpp>

namespace twinrun::gate {

checks::CheckOptions Profile::check_options(std::uint64_t first_seed) const {
  checks::CheckOptions options{.first_seed = first_seed, .seeds = seeds};
  for (std::uint64_t* budget :
       {&options.free_runs, &options.exhaustive_steps, &options.oracle_states, &options.hunt_runs}) {
    *budget *= depth;
  }
  return options;
}

const Profile& profile_called(std::string_view name) {
  static constexpr auto profiles = std::to_array<Profile>({
      {.name = "quick", .seeds = 1'000, .depth = 1, .program_seeds = 2, .fuzz_cases = 1'000, .internals_runs = 1'000},
      {.name = "release",
       .seeds = 5'000,
       .depth = 5,
       .program_seeds = 10,
       .fuzz_cases = 10'000,
       .internals_runs = 10'000},
      {.name = "nightly",
       .seeds = 25'000,
       .depth = 25,
       .program_seeds = 50,
       .fuzz_cases = 100'000,
       .internals_runs = 100'000},
  });
  const auto* found = std::ranges::find(profiles, name, &Profile::name);
  if (found == profiles.end()) throw application::InputError("there is no profile called " + std::string(name));
  return *found;
}

}  // namespace twinrun::gate
