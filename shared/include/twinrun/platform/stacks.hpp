// A task's stack, from high addresses to low:
//
//   the runtime's frames | the task's `stack_size` | a reserve in which its panic unwinds | a guard that traps
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <twinrun/platform/second_build.hpp>

namespace twinrun::detail {

/// In internals mode the search runs there too.
inline constexpr std::size_t stack_reserve = std::size_t{second_build::active ? 256 : 64} << 10;
/// Whole pages, and no less than the step by which the compiler probes a large frame. On aarch64 either can be 64 KiB.
#ifdef __x86_64__
inline constexpr std::size_t stack_guard_size = std::size_t{16} << 10;
#else
inline constexpr std::size_t stack_guard_size = std::size_t{64} << 10;
#endif

std::size_t page_size();

struct StackSettings {
  std::size_t stack_size = 0;                 ///< What a task may use, unless it asks for another size.
  std::optional<std::size_t> fixed_stacks{};  ///< Set: the bare profile, with this many stacks.
  bool compact = false;                       ///< See Config::compact_stacks.
};

class StackPool;
class Slab;

struct Stack {
  std::span<std::byte> memory;  ///< The guard lies just below it.
  Slab* slab = nullptr;
  std::uint32_t index = 0;  ///< In its slab.
};

/// Where one run gets its stacks: the pools of the process, or in the bare profile memory of its own.
class Stacks {
 public:
  /// A runtime needs `overhead` bytes of each stack for itself, and may sit on `spares` stacks that no task uses.
  Stacks(const StackSettings& settings, std::size_t overhead, std::size_t spares = 0);
  ~Stacks();

  /// Throws std::system_error if the system has no more.
  Stack take(std::size_t stack_size);
  static void give_back(const Stack& stack) noexcept;

  /// For a runtime that takes a task's stack some time after its spawn. If each spawn keeps a few stacks in hand, a
  /// shortage is an error of the spawn, and those that came before it still find theirs. Throws as `take` does.
  void keep_some_in_hand(std::size_t stack_size);
  /// If not, `keep_some_in_hand` would do nothing. Relaxed, as those in hand make up for a late answer.
  bool may_run_low(std::size_t stack_size) const {
    return stack_size != usual_size_ || usual_is_low_->load(std::memory_order_relaxed);
  }

 private:
  StackPool& pool_for(std::size_t stack_size);

  std::size_t overhead_;
  std::size_t usual_size_;
  std::unique_ptr<StackPool> fixed_;
  StackPool* usual_;
  const std::atomic<bool>* usual_is_low_;
};

/// Has a fault in a guard end the process with a message that names the task, and lets a dump pause the thread. Each
/// thread that runs tasks calls this.
void watch_for_overflow();

}  // namespace twinrun::detail
