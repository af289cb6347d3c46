#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include <twinrun/atomic.hpp>
#include <twinrun/channel.hpp>

namespace twinrun {

/// A count that only goes down. When it reaches zero, every wait ends, then and for good.
class Latch {
 public:
  explicit Latch(std::size_t count, Location where = {});
  void set_name(std::string_view name);

  /// Never waits, and is no cancellation point. Panics if it would take the count below zero.
  void count_down(std::size_t amount = 1, Location where = {});
  /// Fails only with `cancelled`.
  [[nodiscard]] Result<> wait(Location where = {}) const;
  /// Whether the count has reached zero.
  [[nodiscard]] bool try_wait(Location where = {}) const;
  /// `count_down`, which stands even if the wait is cancelled, and `wait`.
  [[nodiscard]] Result<> arrive_and_wait(std::size_t amount = 1, Location where = {});

 private:
  Atomic<std::size_t> count_;
  std::pair<Sender<bool>, Receiver<bool>> zero_;  ///< Nothing is sent. It is closed when the count reaches zero.
};

}  // namespace twinrun
