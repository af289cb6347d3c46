#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include <twinrun/platform/errno.hpp>

namespace twinrun::net {

/// What the strategy may do to the simulated network. The defaults are those of a healthy one.
struct Conditions {
  bool short_transfers = true;  ///< A read or a write may move only some of the bytes that it could.
  /// A connection, or data that finds nothing waiting ahead of it, may be this late. Zero: never.
  std::chrono::nanoseconds delay = std::chrono::milliseconds(1);
  /// The unread bytes that a socket holds. At least 1. As on Linux, small packets can fill a Unix or UDP socket sooner.
  std::size_t buffer_size = std::size_t{256} << 10;

  bool resets = false;           ///< A TCP connection may break at a read or a write, and lose its unread data.
  bool refusals = false;         ///< A TCP connection may be refused although there is a listener.
  bool datagram_faults = false;  ///< A datagram may be lost, doubled, or overtake those that wait to be read.

  /// Names, with their numeric addresses. No other name resolves but `localhost`.
  std::map<std::string, std::string, std::less<>> hosts{};
};

/// Applies to the connections and sockets that this run makes from now on. It does nothing in free mode. Throws
/// std::invalid_argument for a value that makes no sense.
void simulate(Conditions conditions);

}  // namespace twinrun::net
