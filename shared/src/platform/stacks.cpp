#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include <twinrun/detail/list.hpp>
#include <twinrun/platform/sanitizers.hpp>
#include <twinrun/platform/stacks.hpp>
#include <twinrun/platform/sync.hpp>

#include "guard_pages.hpp"
#include "posix.hpp"
#include "valgrind.hpp"

namespace twinrun::detail {
namespace {

constexpr int stack_mapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
/// Under a cap on address space, stacks give out while this much is left. A spawn can report that; the next allocation
/// in a task's ending could not.
constexpr std::size_t heap_room = 64 << 20;

std::size_t bytes_for(std::size_t stack_size, std::size_t overhead) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return (stack_size + overhead + stack_reserve + page - 1) / page * page;
}

/// A cold stack costs several times what a short task does, and a search needs all of its stacks again in each run.
/// But under a cap on address space, idle slabs take the heap's room.
std::size_t slabs_worth_keeping() {
  rlimit cap{};
  return getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur == RLIM_INFINITY ? 64 : 16;
}

/// Clears what TSan and Valgrind remember of a stack's last task.
void scrub([[maybe_unused]] std::span<std::byte> stack) {
#if TWINRUN_TSAN
  if (mmap(stack.data(), stack.size(), PROT_READ | PROT_WRITE, stack_mapping | MAP_FIXED, -1, 0) == MAP_FAILED) {
    sync::invariant_broken("a stack could not be mapped afresh");
  }
#endif
  refresh_stack(stack);
}

}  // namespace

/// One mapping that holds many stacks of one size, each guarded when it is first used.
struct Slab : Link<Slab> {
  Slab(StackPool& owner, std::size_t stack_bytes, std::size_t count)
      : pool(owner), stride(stack_guard_size + stack_bytes), capacity(count) {
    free.reserve(capacity);
    registrations.reserve(capacity);
    void* mapped = mmap(nullptr, stride * capacity + heap_room, PROT_READ | PROT_WRITE, stack_mapping, -1, 0);
    if (mapped == MAP_FAILED) throw_errno("twinrun: cannot map memory for another task's stack");
    munmap(mapped, heap_room);
    start = static_cast<std::byte*>(mapped) + heap_room;
    madvise(start, stride * capacity, MADV_NOHUGEPAGE);
  }
  ~Slab() {
    std::ranges::for_each(registrations, unregister_stack);
    munmap(start, stride * capacity);
    forget_guards(registrations.size());
  }
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  void prepare_another() {
    std::byte* guard = start + stride * registrations.size();
    install_guard(guard);
    free.emplace_back(guard + stack_guard_size, stride - stack_guard_size);
    registrations.push_back(register_stack(free.back()));
  }
  std::size_t in_use() const { return registrations.size() - free.size(); }

  StackPool& pool;
  std::size_t stride;
  std::size_t capacity;
  std::byte* start = nullptr;
  std::vector<std::span<std::byte>> free;  ///< The latest used, and so the warmest, comes last.
  std::vector<unsigned> registrations;     ///< One for each stack prepared.
};

class StackPool {
 public:
  explicit StackPool(std::size_t stack_bytes) : stack_bytes_(stack_bytes) {}

  /// A pool that never grows.
  StackPool(std::size_t stack_bytes, std::size_t count)
      : stack_bytes_(stack_bytes), only_(std::make_unique<Slab>(*this, stack_bytes, count)) {
    while (only_->free.size() < count) only_->prepare_another();
    with_room_.push_back(*only_);
    free_ = count;
  }

  /// Never destroyed, since a run may still be going on another thread at exit.
  static StackPool& of_process(std::size_t stack_bytes) {
    static std::mutex mutex;
    static auto& pools = *new std::map<std::size_t, StackPool>;
    const std::lock_guard held(mutex);
    return pools.try_emplace(stack_bytes, stack_bytes).first->second;
  }

  Stack take() {
    std::unique_lock held(mutex_);
    // `Run::reserve_stack` has seen to it that a fixed pool is empty only while an ended task returns its stack.
    for (sync::Backoff backoff; only_ && with_room_.empty(); held.lock()) {
      held.unlock();
      backoff.pause();
    }
    if (with_room_.empty()) grow();
    Slab& slab = *with_room_.front();
    if (slab.in_use() == 0 && !only_) --idle_slabs_;
    const Stack stack{slab.free.back(), &slab};
    slab.free.pop_back();
    if (slab.free.empty()) with_room_.remove(slab);
    ++in_use_;
    set_free(free_ - 1);
    return stack;
  }

  void keep_some_in_hand() {
    const std::lock_guard held(mutex_);
    while (is_low.load()) grow();
  }

  void give_back(const Stack& stack) noexcept {
    scrub(stack.memory);
    Slab& slab = *stack.slab;
    std::unique_ptr<Slab> unwanted;  // unmapped after the unlock
    const std::lock_guard held(mutex_);
    if (slab.free.empty()) with_room_.push_front(slab);
    slab.free.push_back(stack.memory);
    --in_use_;
    set_free(free_ + 1);
    if (slab.in_use() > 0 || only_) return;
    // Page tables survive MADV_DONTNEED, so only unmapping gives everything back.
    if (idle_slabs_ < most_idle_slabs_) {
      ++idle_slabs_;
    } else {
      with_room_.remove(slab);
      set_free(free_ - slab.free.size());
      if (growing_ == &slab) growing_ = nullptr;
      unwanted.reset(&slab);
    }
  }

  /// Not a sync::Atomic, as it changes under `mutex_`. Every spawn reads it, so it has a cache line of its own.
  alignas(64) std::atomic<bool> is_low = false;

 private:
  static constexpr std::size_t most_in_hand = 256;

  /// Makes one more stack free.
  void grow() {
    constexpr std::size_t slab_bytes = std::size_t{72} << 20;
    if (!growing_) {
      growing_ = new Slab(*this, stack_bytes_, std::clamp<std::size_t>(slab_bytes / stack_bytes_, 1, 64));
      ++idle_slabs_;
    }
    growing_->prepare_another();
    if (growing_->free.size() == 1) with_room_.push_back(*growing_);
    if (growing_->registrations.size() == growing_->capacity) growing_ = nullptr;
    set_free(free_ + 1);
  }

  void set_free(std::size_t count) {
    free_ = count;
    const bool low = !only_ && free_ < std::min(in_use_ / 4, most_in_hand);
    if (low != is_low.load()) is_low.store(low);
  }

  alignas(64) std::size_t stack_bytes_;
  std::mutex mutex_;  ///< Not a sync::Lock, as system calls are made under it.
  std::unique_ptr<Slab> only_;
  List<Slab> with_room_;     ///< Those with a free stack. A full slab is owned by its stacks.
  Slab* growing_ = nullptr;  ///< The one whose stacks are not all prepared yet.
  std::size_t in_use_ = 0;
  std::size_t free_ = 0;
  std::size_t idle_slabs_ = 0;
  std::size_t most_idle_slabs_ = slabs_worth_keeping();
};

Stacks::Stacks(const StackSettings& settings, std::size_t overhead, std::size_t spares)
    : overhead_(overhead), usual_size_(settings.stack_size) {
  const std::size_t bytes = bytes_for(usual_size_, overhead_);
  if (settings.fixed_stacks) fixed_ = std::make_unique<StackPool>(bytes, *settings.fixed_stacks + spares);
  usual_ = fixed_ ? fixed_.get() : &StackPool::of_process(bytes);
  usual_is_low_ = &usual_->is_low;
}

Stacks::~Stacks() = default;

StackPool& Stacks::pool_for(std::size_t stack_size) {
  return fixed_ || stack_size == usual_size_ ? *usual_ : StackPool::of_process(bytes_for(stack_size, overhead_));
}

Stack Stacks::take(std::size_t stack_size) { return pool_for(stack_size).take(); }

void Stacks::keep_some_in_hand(std::size_t stack_size) { pool_for(stack_size).keep_some_in_hand(); }

void Stacks::give_back(const Stack& stack) noexcept { stack.slab->pool.give_back(stack); }

}  // namespace twinrun::detail
