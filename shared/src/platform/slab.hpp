#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/list.hpp>
#include <twinrun/platform/stacks.hpp>

#include "closed_stacks.hpp"

namespace twinrun::detail {

inline constexpr int stack_mapping = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

/// Guards survive this.
inline void release_pages(std::span<std::byte> memory) { madvise(memory.data(), memory.size(), MADV_DONTNEED); }

/// One mapping that holds many stacks of one size, each guarded when it is first used. Its pool's mutex guards it.
///
/// A pool begins a new *era* whenever its stacks may have grown. A stack is trimmed at most once in each: by a sweep if
/// it is free then, and otherwise when it is next taken.
class Slab : public Link<Slab> {
 public:
  Slab(StackPool& owner, std::size_t stack_bytes, std::size_t capacity);
  ~Slab();
  Slab(const Slab&) = delete;
  Slab& operator=(const Slab&) = delete;

  /// Makes one more stack free.
  void prepare_another();
  Stack take(std::uint32_t era);
  void put_back(const Stack& stack) noexcept;
  /// Releases the pages of free stacks, but spares shallow ones that were used lately, for as long as `allowance`
  /// has bytes left for them.
  void sweep(std::uint32_t era, std::size_t& allowance) noexcept;

  // For compact stacks, in slab_closing.cpp. `used` is the pages that matter. Each is false if the system refuses.
  /// Calls `copy` while the pages can only be read, and then takes them away.
  bool close(std::uint32_t index, std::span<std::byte> used, const Schedulable& task,
             FunctionRef<bool()> copy) noexcept;
  /// Calls `fill` while the pages are there but out of every thread's reach.
  bool reopen(std::uint32_t index, std::span<std::byte> used, FunctionRef<bool()> fill) noexcept;

  Stack stack_at(std::uint32_t index) { return {memory_of(index), this, index}; }

  /// Clears what TSan and Valgrind remember of a stack's last task.
  static void scrub(const Stack& stack) noexcept;

  bool was_trimmed_in(const Stack& stack, std::uint32_t era) const { return places_[stack.index].trimmed_in == era; }
  std::size_t free_count() const { return free_.size(); }
  bool is_idle() const { return free_.size() == places_.size(); }
  bool is_all_prepared() const { return places_.size() == capacity_; }

  StackPool& pool;

 private:
  /// What is known of one stack.
  struct Place {
    unsigned registration = 0;  ///< With Valgrind.
    std::uint32_t trimmed_in = 0;
    bool is_free = true;
    bool has_pages = false;
    bool was_spared = false;  ///< By a sweep, and no task has had it since.
  };

  std::span<std::byte> all() const { return {start_, stride_ * capacity_}; }
  bool uses_marks() const;
  void forget_seal() noexcept;
  void seal() noexcept;
  bool unseal() noexcept;
  std::span<std::byte> memory_of(std::size_t index) const;
  bool should_release(std::size_t index, std::uint32_t era, std::size_t& allowance) noexcept;

  std::size_t stride_;
  std::size_t capacity_;
  std::byte* start_ = nullptr;
  std::vector<Place> places_;        ///< One for each stack prepared.
  std::vector<std::uint32_t> free_;  ///< The latest used, and so the warmest, comes last.
  std::optional<ClosedStacks> closed_;
  std::size_t closed_count_ = 0;
  bool is_sealed_ = false;
};

}  // namespace twinrun::detail
