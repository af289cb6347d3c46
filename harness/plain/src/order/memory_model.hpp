// The C++20 memory model, short of load buffering. Each location keeps its stores in modification order. An access may
// take any place in that order from the latest store that its thread is bound to know: a load reads the store there,
// a store goes in after it, and an update does both.
#pragma once

#include <boost/container/small_vector.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <twinrun/detail/function_ref.hpp>

#include "../sites.hpp"
#include "sequential_order.hpp"
#include "thread_clock.hpp"

namespace twinrun::plain {

__extension__ using AtomicValue = unsigned __int128;

inline bool acquires(std::memory_order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}
inline bool releases(std::memory_order order) { return order >= std::memory_order_release; }

struct AtomicStore {
  struct Reader {
    TaskIndex thread;
    Epoch epoch;  ///< Of its first read.
    std::uint32_t stale_reads = 0;
  };
  static constexpr std::uint32_t never = UINT32_MAX;

  AtomicValue value = 0;
  Rank rank = 0;
  TaskIndex writer = detail::no_index;  ///< None for the value that the location started with.
  Epoch epoch = 0;
  SiteId site = 0;
  std::uint64_t number = 0;  ///< In order of execution.
  std::memory_order order = std::memory_order_relaxed;
  bool is_update = false;  ///< It read the store before it, so nothing may come between them.
  /// How many sequentially consistent fences there had been when the first such access wrote or read it.
  std::uint32_t sequential_after = never;
  VectorClock released{};
  boost::container::small_vector<Reader, 2> readers{};
};

/// The stores of one location, in modification order. It is never empty once it has been started.
using StoreHistory = std::vector<AtomicStore>;

/// That of a store that goes in just after that position.
Rank rank_after(const StoreHistory& history, std::size_t at);

struct AtomicAccess {
  bool reads;
  std::memory_order order;
  std::memory_order order_if_only_reading;
  /// What it writes, given the value that it finds. Nothing for a load, and for a compare-and-swap that fails.
  detail::FunctionRef<std::optional<AtomicValue>(AtomicValue)> result;
  SiteId site = 0;
  bool only_newest = false;
  bool is_before_threads =
      false;  ///< Then it happens before every access of another thread, and its order is no matter.
};

class MemoryModel {
 public:
  /// Gives a number below its argument. 0 is what sequential consistency would do.
  using Chooser = detail::FunctionRef<std::size_t(std::size_t options)>;
  /// Hears of each access just before it takes effect, with the position in the history that it reads or follows.
  using Observer = detail::FunctionRef<void(std::size_t position, bool writes)>;

  MemoryModel(bool weak, Chooser choose) : weak_(weak), choose_(choose) {}

  /// For a location that is new, or that was written other than through `perform`.
  static void start(StoreHistory& history, AtomicValue value);
  /// Gives the value that it found. It calls `between` after the access has acquired, and before it releases.
  AtomicValue perform(ThreadClock& clock, StoreHistory& history, const AtomicAccess& access, Observer observe,
                      detail::FunctionRef<void()> between);
  void fence(ThreadClock& clock, std::memory_order order);
  /// A thread has waited until its time ran out. No later sequentially consistent access misses such a store that was
  /// made before, as on any processor, and as in a program that has no weaker access.
  void note_timeout() { stores_before_timeout_ = stores_; }

  /// Whether some access was weaker than sequentially consistent. Until then, every access takes the newest place.
  bool has_weak_accesses() const { return has_weak_accesses_; }
  /// Whether some behaviours were left out. Past the events that SequentialOrder holds, the sequentially consistent
  /// ones keep the order in which they are executed.
  bool has_left_some_out() const { return has_left_some_out_; }

 private:
  using Positions = boost::container::small_vector<std::size_t, 8>;

  bool is_bound_to_know(const ThreadClock& clock, const AtomicStore& store, bool sequential) const;
  /// Newest first.
  Positions positions_for(const ThreadClock& clock, const StoreHistory& history, const AtomicAccess& access) const;
  std::size_t pick_position(const ThreadClock& clock, const StoreHistory& history, const AtomicAccess& access);
  void add_event(const ThreadClock& clock, const StoreHistory& history, const AtomicAccess& access, std::size_t at);
  void read(ThreadClock& clock, AtomicStore& store, std::memory_order order, bool is_stale);
  void write(ThreadClock& clock, StoreHistory& history, std::size_t after, const AtomicAccess& access,
             AtomicValue value);
  void note_sequential(AtomicStore& store, std::memory_order order) const;

  bool weak_;
  Chooser choose_;
  bool has_weak_accesses_ = false;
  bool has_left_some_out_ = false;
  SequentialOrder sequential_order_;
  std::uint64_t stores_ = 0;
  std::uint64_t stores_before_timeout_ = 0;
  std::uint64_t stores_in_order_ = 0;  ///< Those that were made before `sequential_order_` was full.
  /// For each sequentially consistent fence: what happens before it or any earlier one. The first entry is for none.
  std::vector<VectorClock> before_fences_{1};
};

}  // namespace twinrun::plain
