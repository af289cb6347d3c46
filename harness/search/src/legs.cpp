#include <algorithm>

#include <twinrun/backend/random.hpp>
#include <twinrun/search/legs.hpp>

namespace twinrun::search {
namespace {

// A strategy learns only within a leg, and is slower while it does. So legs are short only as long as a hunt would
// otherwise have too few: each stage's are longer by as much as the first's. Changing these changes what a seed finds.
constexpr std::uint64_t runs_in_first_leg = 1'000;
constexpr std::uint64_t legs_in_a_stage = 10;
constexpr std::uint64_t last_stage = 9;

std::uint64_t length_in(std::uint64_t stage) { return (stage + 1) * runs_in_first_leg; }
std::uint64_t runs_before(std::uint64_t stage) { return legs_in_a_stage * length_in(stage) * stage / 2; }

}  // namespace

std::uint64_t count_legs(std::uint64_t runs) {
  if (runs == 0) return 1;
  std::uint64_t stage = last_stage;
  while (runs <= runs_before(stage)) --stage;
  return stage * legs_in_a_stage + (runs - runs_before(stage) - 1) / length_in(stage) + 1;
}

bool is_divisible(std::string_view strategy) { return strategy != "exhaustive"; }

Leg leg_of(std::uint64_t runs, std::uint64_t seed, bool divisible, std::uint64_t index) {
  const std::uint64_t legs = divisible ? count_legs(runs) : 1;
  if (index >= legs) return {.runs_before = runs};
  const bool has_next = index + 1 < legs;
  const std::uint64_t stage = std::min(index / legs_in_a_stage, last_stage);
  const std::uint64_t before = runs_before(stage) + (index - stage * legs_in_a_stage) * length_in(stage);
  return {.runs_before = before,
          .runs = has_next ? length_in(stage) : runs - before,
          .seed = index == 0 ? seed : detail::combine(seed, index),
          .has_next = has_next};
}

}  // namespace twinrun::search
