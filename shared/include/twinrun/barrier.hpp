#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <twinrun/condvar.hpp>
#include <twinrun/mutex.hpp>

namespace twinrun {

/// Holds tasks back until `count` of them have arrived, lets them all go on, and is then ready for the next round.
class Barrier {
 public:
  /// Panics if `count` is 0.
  explicit Barrier(std::size_t count, Location where = {});
  void set_name(std::string_view name);

  /// Gives true to one task of each round, the last to arrive. A task that gets `cancelled` does not count as arrived.
  [[nodiscard]] Result<bool> arrive_and_wait(Location where = {});
  /// Leaves for good, so that this round and all later ones need one task less. It is no cancellation point.
  void arrive_and_drop(Location where = {});

 private:
  struct Round {
    std::size_t needed;
    std::size_t arrived = 0;
    std::uint64_t number = 0;
  };
  /// Returns whether it did.
  bool end_if_full(Round& round, Location where);

  Mutex<Round> round_;
  Condvar ended_;
};

}  // namespace twinrun
