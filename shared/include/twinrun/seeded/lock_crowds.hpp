#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <twinrun/seeded/strategy.hpp>

namespace twinrun::detail {

/// The waiters of crowded mutexes that are set aside, so that a `lock` or an `unlock` need not look at each of them.
/// They are kept by site, so that one task which differs from the rest is not lost among them.
class LockCrowds {
 public:
  struct Crowd {
    std::uint64_t site;
    std::vector<TaskIndex> tasks{};
  };

  void add(ObjectIndex mutex, std::uint64_t site, TaskIndex task);
  void remove(TaskIndex task);
  bool contains(TaskIndex task) const { return task < seats_.size() && seats_[task].mutex != no_index; }
  /// A crowd stays listed when it has emptied.
  std::span<const Crowd> at(ObjectIndex mutex) const {
    return mutex < crowds_.size() ? crowds_[mutex] : std::span<const Crowd>();
  }

 private:
  struct Seat {
    ObjectIndex mutex = no_index;
    std::uint32_t crowd = 0;
    std::uint32_t place = 0;
  };

  std::vector<std::vector<Crowd>> crowds_;  ///< By mutex.
  std::vector<Seat> seats_;                 ///< By task.
};

}  // namespace twinrun::detail
