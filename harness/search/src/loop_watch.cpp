#include "loop_watch.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace twinrun::search {
namespace {

constexpr std::size_t most_visits = 20'000;

}  // namespace

std::size_t LoopWatch::pick(const detail::World& world) {
  const std::size_t picked = source_.pick(world);
  if (picked == abandon || picked == at_limit) return picked;
  const detail::Step& step = world.enabled()[picked];
  const std::uint64_t site = std::uint64_t{step.where.line} << 8 | static_cast<std::uint64_t>(step.op);
  if (++steps_ > earliest_ && visits_.size() < most_visits) visits_.push_back({step.task, site});
  last_at_site_[site] = steps_;
  last_of_task_.resize(world.tasks().size());
  last_of_task_[step.task] = step.op == trace::Op::end ? 0 : steps_;
  return picked;
}

LoopWatch::Loop LoopWatch::loop() const {
  Loop loop{earliest_, earliest_};
  // What stops later than this may only be waiting for its turn.
  const std::uint64_t latest = std::min(steps_ / 2, earliest_ + most_visits / 2);
  const auto start_after = [&](std::uint64_t last) {
    loop.start = last <= latest ? std::max(loop.start, last) : loop.start;
  };
  for (const auto& [site, last] : last_at_site_) start_after(last);
  for (const std::uint64_t last : last_of_task_) start_after(last);

  loop.shown = loop.start;
  std::map<std::pair<detail::TaskIndex, std::uint64_t>, unsigned> rounds;
  for (std::size_t at = loop.start - earliest_; at < visits_.size(); ++at) {
    if (++rounds[{visits_[at].task, visits_[at].site}] == 2) loop.shown = earliest_ + at + 1;
  }
  return loop;
}

}  // namespace twinrun::search
