#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/list.hpp>

#include "slab.hpp"

namespace twinrun::detail {

/// Stacks of one size.
class StackPool : public Link<StackPool> {
 public:
  explicit StackPool(std::size_t stack_bytes);
  /// A pool that never grows.
  StackPool(std::size_t stack_bytes, std::size_t count);
  ~StackPool();

  /// Never destroyed, since a run may still be going on another thread at exit.
  static StackPool& of_process(std::size_t stack_bytes);
  static void for_each(FunctionRef<void(StackPool&)> visit);

  Stack take();
  void keep_some_in_hand();
  void give_back(const Stack& stack) noexcept;
  /// See Slab for eras and the allowance.
  void sweep(bool begin_era, std::size_t& allowance) noexcept;

  /// Those of Slab, under the mutex.
  bool close(const Stack& stack, std::span<std::byte> used, const Schedulable& task, FunctionRef<bool()> copy) noexcept;
  bool reopen(const Stack& stack, std::span<std::byte> used, FunctionRef<bool()> fill) noexcept;

  /// While no other thread uses the pool.
  std::size_t in_use() const { return in_use_; }

  /// It changes under `mutex_`. Every spawn reads it, so it has a cache line of its own.
  alignas(64) std::atomic<bool> is_low = false;

 private:
  /// Makes one more stack free.
  void grow();
  void set_free(std::size_t count);

  alignas(64) std::size_t stack_bytes_;
  std::mutex mutex_;  ///< Not a sync::Lock, as system calls are made under it.
  std::unique_ptr<Slab> only_;
  List<Slab> with_room_;     ///< Those with a free stack. A full slab is owned by its stacks.
  Slab* growing_ = nullptr;  ///< The one whose stacks are not all prepared yet.
  std::size_t in_use_ = 0;
  std::size_t free_ = 0;
  std::size_t idle_slabs_ = 0;
  std::size_t most_idle_slabs_;
  std::uint32_t era_ = 0;
  bool has_untrimmed_ = false;  ///< Since the last sweep, a stack that was taken in an earlier era has come back.
};

}  // namespace twinrun::detail
