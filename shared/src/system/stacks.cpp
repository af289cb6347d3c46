#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include <twinrun/detail/list.hpp>
#include <twinrun/detail/sync.hpp>
#include <twinrun/seam/sanitizers.hpp>
#include <twinrun/seam/stacks.hpp>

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
    if (with_room_.empty()) add_slab();
    Slab& slab = *with_room_.front();
    if (slab.free.empty()) slab.prepare_another();
    if (slab.in_use() == 0 && !only_) --idle_slabs_;
    const Stack stack{slab.free.back(), &slab};
    slab.free.pop_back();
    if (slab.in_use() == slab.capacity) with_room_.remove(slab);
    return stack;
  }

  void give_back(const Stack& stack) noexcept {
    scrub(stack.memory);
    Slab& slab = *stack.slab;
    std::unique_ptr<Slab> unwanted;  // unmapped after the unlock
    const std::lock_guard held(mutex_);
    if (slab.in_use() == slab.capacity) with_room_.push_front(slab);
    slab.free.push_back(stack.memory);
    if (slab.in_use() > 0 || only_) return;
    // Page tables survive MADV_DONTNEED, so only unmapping gives everything back.
    if (idle_slabs_ < most_idle_slabs) {
      ++idle_slabs_;
    } else {
      with_room_.remove(slab);
      unwanted.reset(&slab);
    }
  }

 private:
  static constexpr std::size_t most_idle_slabs = 16;

  void add_slab() {
    constexpr std::size_t slab_bytes = std::size_t{72} << 20;
    with_room_.push_front(*new Slab(*this, stack_bytes_, std::clamp<std::size_t>(slab_bytes / stack_bytes_, 1, 64)));
    ++idle_slabs_;
  }

  std::size_t stack_bytes_;
  std::mutex mutex_;  ///< Not a sync::Lock, as system calls are made under it.
  std::unique_ptr<Slab> only_;
  List<Slab> with_room_;  ///< A full slab is owned by its stacks.
  std::size_t idle_slabs_ = 0;
};

Stacks::Stacks(const Settings& settings, std::size_t overhead, std::size_t spares)
    : overhead_(overhead), usual_size_(settings.stack_size) {
  const std::size_t bytes = bytes_for(usual_size_, overhead_);
  if (settings.fixed_stacks) fixed_ = std::make_unique<StackPool>(bytes, *settings.fixed_stacks + spares);
  usual_ = fixed_ ? fixed_.get() : &StackPool::of_process(bytes);
}

Stacks::~Stacks() = default;

Stack Stacks::take(std::size_t stack_size) {
  if (fixed_ || stack_size == usual_size_) return usual_->take();
  return StackPool::of_process(bytes_for(stack_size, overhead_)).take();
}

void Stacks::give_back(const Stack& stack) noexcept { stack.slab->pool.give_back(stack); }

}  // namespace twinrun::detail
