// A socket can run out of memory long before it holds `buffer_size` bytes, since each packet has a cost of its own.
// Systems differ in that cost, so from the point at which Linux runs out, the strategy decides for each packet.
#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>

#include "../../platform/net/socket_limits.hpp"
#include "chance.hpp"

namespace twinrun::detail::io {

/// It grows in proportion when `buffer_size` is above its default.
inline std::size_t memory_limit(const Chance& chance) { return std::max(socket_memory, chance.buffer_size / 16 * 13); }

/// The memory of what waits to be read from a Unix socket.
class UnixMemory {
 public:
  explicit UnixMemory(const Chance& chance) : limit_(memory_limit(chance)) {}

  /// Once a write has found no room, this holds until three quarters are free. Only then is a writer woken.
  bool is_congested() const { return congested_; }

  /// Takes up to `count` bytes, and says how many. `resumed` bytes are the rest of a write that was cut short.
  std::size_t take(std::size_t count, bool resumed, Chance& chance) {
    std::size_t taken = resumed && !packets_.empty() ? extend_last(count) : 0;
    while (taken < count) {
      if ((congested_ || used_ >= limit_) && chance.overflows()) {
        congested_ = true;
        break;
      }
      packets_.push_back(0);
      used_ += unix_packet_cost(0);
      taken += extend_last(count - taken);
    }
    return taken;
  }

  /// A packet is freed only when all of it has been read.
  void release(std::size_t count) {
    for (read_ += count; !packets_.empty() && read_ >= packets_.front(); packets_.pop_front()) {
      read_ -= packets_.front();
      used_ -= unix_packet_cost(packets_.front());
    }
    congested_ &= used_ > limit_ / 4;
  }

 private:
  std::size_t extend_last(std::size_t count) {
    std::size_t& size = packets_.back();
    const std::size_t added = std::min(count, longest_unix_packet - size);
    used_ += unix_packet_cost(size + added) - unix_packet_cost(size);
    size += added;
    return added;
  }

  std::size_t limit_;
  std::deque<std::size_t> packets_;  ///< Their sizes.
  std::size_t read_ = 0;             ///< Of the first packet.
  std::size_t used_ = 0;
  bool congested_ = false;
};

/// The memory of the datagrams that wait to be read.
class DatagramMemory {
 public:
  /// False if the datagram is dropped.
  bool take(std::size_t bytes, Chance& chance) {
    const std::size_t limit = memory_limit(chance);
    // What was read is freed in batches of up to a quarter, or when nothing is left.
    const std::size_t used = unread_ + std::min(read_, limit / 4);
    if (used + datagram_cost(bytes) > limit && chance.overflows()) return false;
    unread_ += datagram_cost(bytes);
    return true;
  }

  void release(std::size_t bytes) {
    unread_ -= datagram_cost(bytes);
    read_ = unread_ == 0 ? 0 : read_ + datagram_cost(bytes);
  }

 private:
  std::size_t unread_ = 0;
  std::size_t read_ = 0;
};

}  // namespace twinrun::detail::io
