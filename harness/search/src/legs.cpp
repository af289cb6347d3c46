#include <twinrun/backend/random.hpp>
#include <twinrun/search/legs.hpp>

namespace twinrun::search {

std::uint64_t count_legs(std::uint64_t runs) { return runs == 0 ? 1 : (runs - 1) / runs_in_a_leg + 1; }

bool is_divisible(std::string_view strategy) { return strategy != "exhaustive"; }

Leg leg_of(std::uint64_t runs, std::uint64_t seed, bool divisible, std::uint64_t index) {
  const std::uint64_t legs = divisible ? count_legs(runs) : 1;
  if (index >= legs) return {.runs_before = runs};
  const bool has_next = index + 1 < legs;
  const std::uint64_t before = index * runs_in_a_leg;
  return {.runs_before = before,
          .runs = has_next ? runs_in_a_leg : runs - before,
          .seed = index == 0 ? seed : detail::combine(seed, index),
          .has_next = has_next};
}

}  // namespace twinrun::search
