#include "sampler.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace twinrun::internals {
namespace {

using namespace std::chrono_literals;

template <class T, std::size_t count>
T one_of(detail::Random& random, const T (&values)[count]) {
  return values[random.below(count)];
}

}  // namespace

ThreadSampler::ThreadSampler(std::uint64_t seed)
    : random_(seed),
      follows_priorities_(random_.below(2) == 0),
      steps_between_preemptions_(std::uint64_t{2} << random_.below(7)),
      turns_between_long_ones_(one_of<std::uint64_t>(random_, {2, 8, UINT64_MAX, UINT64_MAX})),
      longest_store_delay_(one_of<std::uint64_t>(random_, {0, 30, 1000})),
      waits_between_false_wakes_(one_of<std::uint64_t>(random_, {4, UINT64_MAX, UINT64_MAX, UINT64_MAX})),
      tick_(one_of<std::chrono::nanoseconds>(random_, {100ns, 1us, 5us, 50us})) {}

std::chrono::nanoseconds ThreadSampler::length_of_turn() {
  if (random_.below(turns_between_long_ones_) != 0) return {};
  return one_of<std::chrono::nanoseconds>(random_, {30us, 500us, 5ms});
}

/// Most steps are reads, and the window of most races has a write at one end.
bool ThreadSampler::preempts(Access next) {
  const bool beside_write = std::exchange(wrote_, next.writes) || next.writes;
  return random_.below(steps_between_preemptions_ * (beside_write ? 1 : 4)) == 0;
}

std::int64_t& ThreadSampler::priority_of(ThreadId thread) {
  while (priorities_.size() <= thread) priorities_.push_back(static_cast<std::int64_t>(random_.below(INT32_MAX)));
  return priorities_[thread];
}

std::size_t ThreadSampler::pick(const SwitchPoint& point) {
  const std::span<const ThreadOption> options = point.options;
  if (options.size() == 1) return 0;
  const std::size_t awake = options.size() - (options.back().asleep ? 1 : 0);
  const bool preempted = point.can_go_on && preempts(options.front().next);
  if (preempted && follows_priorities_) priority_of(options.front().thread) = --lowest_priority_;
  if (preempted && awake < options.size() && random_.below(2 * awake) == 0) return awake;

  if (follows_priorities_) {
    const auto priority = [this](const ThreadOption& option) { return priority_of(option.thread); };
    return std::ranges::max_element(options.first(awake), {}, priority) - options.begin();
  }
  if (!point.can_go_on) return random_.below(awake);
  return preempted && awake > 1 ? 1 + random_.below(awake - 1) : 0;
}

}  // namespace twinrun::internals
