#include <mutex>
#include <utility>

#include <twinrun/core/waiting.hpp>
#include <twinrun/core/watch.hpp>

namespace twinrun::detail {
namespace {

// One list for the process, since a socket may outlive its run.
sync::Lock free_watches_lock;
Watch* free_watches = nullptr;

}  // namespace

Watch::Lease Watch::lease() {
  std::unique_lock held(free_watches_lock);
  if (free_watches) return Lease(std::exchange(free_watches, free_watches->next_free_));
  held.unlock();
  return Lease(new Watch);
}

void Watch::Recycle::operator()(Watch* watch) const noexcept {
  for (Lane& lane : watch->lanes_) lane.exhausted_at.store(0);
  watch->irregular.store(false);
  watch->poller.store(0);
  const std::lock_guard held(free_watches_lock);
  watch->next_free_ = std::exchange(free_watches, watch);
}

void Watch::count_edge(Direction direction, WaitQueue& served) noexcept {
  const std::lock_guard held(lock);
  lane(direction).edges.fetch_add(1);
  serve_all(lane(direction).waiters, served);
}

}  // namespace twinrun::detail
