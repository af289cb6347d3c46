#include "stack_pool.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <map>
#include <utility>

#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {
namespace {

constinit std::mutex all_pools_mutex;  // taken before any pool's own
constinit List<StackPool> all_pools;

/// A cold stack costs several times what a short task does, and a search needs all of its stacks again in each run.
/// But under a cap on address space, idle slabs take the heap's room.
std::size_t slabs_worth_keeping() {
  rlimit cap{};
  return getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur == RLIM_INFINITY ? 64 : 16;
}

}  // namespace

StackPool::StackPool(std::size_t stack_bytes) : stack_bytes_(stack_bytes), most_idle_slabs_(slabs_worth_keeping()) {
  const std::lock_guard held(all_pools_mutex);
  all_pools.push_back(*this);
}

StackPool::StackPool(std::size_t stack_bytes, std::size_t count) : StackPool(stack_bytes) {
  const std::lock_guard held(mutex_);
  only_ = std::make_unique<Slab>(*this, stack_bytes, count);
  while (!only_->is_all_prepared()) only_->prepare_another();
  with_room_.push_back(*only_);
  free_ = count;
}

StackPool::~StackPool() {
  const std::lock_guard held(all_pools_mutex);
  all_pools.remove(*this);
}

StackPool& StackPool::of_process(std::size_t stack_bytes) {
  static std::mutex mutex;
  static auto& pools = *new std::map<std::size_t, StackPool>;
  const std::lock_guard held(mutex);
  return pools.try_emplace(stack_bytes, stack_bytes).first->second;
}

void StackPool::for_each(FunctionRef<void(StackPool&)> visit) {
  const std::lock_guard held(all_pools_mutex);
  for (StackPool* pool = all_pools.front(); pool; pool = pool->next) visit(*pool);
}

Stack StackPool::take() {
  std::unique_lock held(mutex_);
  // `Run::reserve_stack` has seen to it that a fixed pool is empty only while an ended task returns its stack.
  for (sync::Backoff backoff; only_ && with_room_.empty(); held.lock()) {
    held.unlock();
    backoff.pause();
  }
  if (with_room_.empty()) grow();
  Slab& slab = *with_room_.front();
  if (slab.is_idle() && !only_) --idle_slabs_;
  const Stack stack = slab.take(era_);
  if (slab.free_count() == 0) with_room_.remove(slab);
  ++in_use_;
  set_free(free_ - 1);
  return stack;
}

void StackPool::keep_some_in_hand() {
  const std::lock_guard held(mutex_);
  while (is_low.load()) grow();
}

void StackPool::give_back(const Stack& stack) noexcept {
  Slab::scrub(stack);
  Slab& slab = *stack.slab;
  std::unique_ptr<Slab> unwanted;  // unmapped after the unlock
  const std::lock_guard held(mutex_);
  if (slab.free_count() == 0) with_room_.push_front(slab);
  slab.put_back(stack);
  if (!slab.was_trimmed_in(stack, era_)) has_untrimmed_ = true;
  --in_use_;
  set_free(free_ + 1);
  if (!slab.is_idle() || only_) return;
  // Page tables survive a sweep, so only unmapping gives everything back.
  if (idle_slabs_ < most_idle_slabs_) {
    ++idle_slabs_;
  } else {
    with_room_.remove(slab);
    set_free(free_ - slab.free_count());
    if (growing_ == &slab) growing_ = nullptr;
    unwanted.reset(&slab);
  }
}

void StackPool::sweep(bool begin_era, std::size_t& allowance) noexcept {
  const std::lock_guard held(mutex_);
  if (begin_era) ++era_;
  if (!std::exchange(has_untrimmed_, false) && !begin_era) return;
  for (Slab* slab = with_room_.front(); slab; slab = slab->next) slab->sweep(era_, allowance);
}

bool StackPool::close(const Stack& stack, std::span<std::byte> used, const Schedulable& task,
                      FunctionRef<bool()> copy) noexcept {
  const std::lock_guard held(mutex_);
  return stack.slab->close(stack.index, used, task, copy);
}

bool StackPool::reopen(const Stack& stack, std::span<std::byte> used, FunctionRef<bool()> fill) noexcept {
  const std::lock_guard held(mutex_);
  return stack.slab->reopen(stack.index, used, fill);
}

void StackPool::grow() {
  constexpr std::size_t slab_bytes = std::size_t{72} << 20;
  // Each slab may come to be a mapping of its own, and a process has some 65,000. So with millions of stacks they grow.
  constexpr std::size_t stacks_for_each_more = 8192;
  if (!growing_) {
    const std::size_t usual = std::clamp<std::size_t>(slab_bytes / stack_bytes_, 1, 64);
    growing_ = new Slab(*this, stack_bytes_, std::max(usual, in_use_ / stacks_for_each_more));
    ++idle_slabs_;
  }
  growing_->prepare_another();
  if (growing_->free_count() == 1) with_room_.push_back(*growing_);
  if (growing_->is_all_prepared()) growing_ = nullptr;
  set_free(free_ + 1);
}

void StackPool::set_free(std::size_t count) {
  constexpr std::size_t most_in_hand = 256;
  free_ = count;
  const bool low = !only_ && free_ < std::min(in_use_ / 4, most_in_hand);
  if (low != is_low.load()) is_low.store(low);
}

}  // namespace twinrun::detail
