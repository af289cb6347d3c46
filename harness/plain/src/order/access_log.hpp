// The atomic accesses of a traced run, from which its report works out which orders would have prevented a stale one.
//
// An access is stale if it reads, or writes just after, a store that is not the newest. That only shows if it closes a
// cycle: the newer store leads to it, through the order of each thread and through what other accesses read or missed.
// Without a cycle, the access could as well have been made before that store.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "../sites.hpp"
#include "sequential_order.hpp"

namespace twinrun::plain {

/// How many fences a thread has passed that are at least that strong.
struct FenceCounts {
  std::uint32_t acquire = 0;
  std::uint32_t release = 0;
  std::uint32_t sequential = 0;
};

struct LoggedAccess {
  TaskIndex thread;
  Epoch epoch;
  VectorClock before;  ///< What happens before it, apart from what it acquires itself.
  const void* location;
  std::optional<Rank> read;     ///< Of the store that it read.
  std::optional<Rank> written;  ///< Of the one that it made.
  std::memory_order order;
  bool has_failure_order;  ///< It is a compare-and-swap that failed, and `order` is not its order for success.
  SiteId site;
  std::size_t number = 0;  ///< In order of execution.
  FenceCounts fences{};    ///< Those before it.

  Rank rank() const { return written ? *written : *read; }
};

struct StrongerOrder {
  const LoggedAccess* access;
  std::memory_order order;
  bool is_fence = false;  ///< The order is that of a new fence just before the access.
};

class AccessLog {
 public:
  /// Gives its number.
  std::size_t add(LoggedAccess access);
  void add_fence(TaskIndex thread, std::memory_order order);

  /// The changes that together rule out that stale access: release and acquire where they suffice. Among threads that
  /// use fences they are the fences that are missing. Empty if it is on no cycle among the accesses near it.
  std::vector<StrongerOrder> orders_against(std::size_t stale) const;
  /// Whether each access is near all the others.
  bool is_short() const { return accesses_.size() <= reach; }

 private:
  /// A search costs the square of this.
  static constexpr std::size_t reach = 250;
  using Path = std::vector<const LoggedAccess*>;
  using Relation = bool(const LoggedAccess& from, const LoggedAccess& to);

  /// The shortest that ends at `last` and starts at an access that `last` has missed. Empty if there is none.
  Path path_to(std::size_t last, Relation& leads, Relation& has_missed) const;

  bool has_fences(const Path& path) const;

  std::deque<LoggedAccess> accesses_;
  std::map<TaskIndex, FenceCounts> fences_;  ///< Only of the threads that have any.
};

}  // namespace twinrun::plain
