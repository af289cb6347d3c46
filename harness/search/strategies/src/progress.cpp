#include "progress.hpp"

#include <algorithm>
#include <utility>

namespace twinrun::strategies {
namespace {

constexpr std::uint64_t least_patience = 32;
constexpr std::uint64_t least_allowance = 128;

}  // namespace

void Progress::begin(detail::Random& random) {
  ++runs_;
  // A loop that does work looks just like one that spins, so runs differ in how long they let one go on.
  patience_ = least_patience << random.below(8);
  allowance_ = 2 * fewest_arrivals_.value_or(least_allowance) + least_allowance + patience_ / 16;
  steps_without_ = arrivals_ = late_sites_ = 0;
  is_crowded_ = false;
}

void Progress::note(const TacticInput& input, const Option& option) {
  if (option.step->op == trace::Op::spawn) {
    const std::size_t tasks = input.world.tasks().size() + 1;
    is_crowded_ = tasks > input.world.task_limit() / 4 && tasks > fewest_tasks_.value_or(0);
    ++arrivals_;
  }
  if (arrivals_ > allowance_) patience_ = least_patience;
  const std::uint64_t mark = runs_ << 44 ^ std::uint64_t{option.step->task} << 20 ^ option.site;
  // The place does not depend on the run, so a small program keeps to a few cache lines.
  std::uint64_t& place = reached_[(option.step->task * 67 + option.site) % reached_.size()];
  if (std::exchange(place, mark) == mark || !counts(input.survey[option.site])) {
    ++steps_without_;
    return;
  }
  if (steps_without_ > patience_) patience_ = std::max(patience_ / 2, least_patience);
  steps_without_ = 0;
}

bool Progress::counts(const Site& site) {
  if (++arrivals_ <= allowance_) return true;
  // What follows the loop is still worth steering.
  return site.count == 0 && ++late_sites_ <= least_allowance;
}

void Progress::end(const detail::World& world) {
  fewest_arrivals_ = std::min(fewest_arrivals_.value_or(UINT64_MAX), arrivals_);
  fewest_tasks_ = std::min(fewest_tasks_.value_or(SIZE_MAX), world.tasks().size());
}

std::size_t seldom_spawn(const detail::World& world, std::size_t picked) {
  const auto enabled = world.enabled();
  if (enabled[picked].op != trace::Op::spawn || detail::scramble(world.steps_taken()) % 64 == 0) return picked;
  for (std::size_t ahead = 1; ahead < enabled.size(); ++ahead) {
    const std::size_t other = (picked + ahead) % enabled.size();
    if (enabled[other].op != trace::Op::spawn) return other;
  }
  return picked;
}

}  // namespace twinrun::strategies
