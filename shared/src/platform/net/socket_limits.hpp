// How much Linux lets a socket hold, with its default settings. The simulated network imitates these limits.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

namespace twinrun::detail::io {

/// The connections that may wait for `accept`: one more than net.core.somaxconn.
inline constexpr std::size_t longest_backlog = 4097;
/// What TCP sends without waiting for an acknowledgement: ten Ethernet segments.
inline constexpr std::size_t initial_window = 14'600;
/// net.core.wmem_default and rmem_default. Packets count toward it with their bookkeeping, so small ones cost the most.
inline constexpr std::size_t socket_memory = 212'992;
/// A longer write to a Unix socket makes several packets.
inline constexpr std::size_t longest_unix_packet = 36'544;

constexpr std::size_t unix_packet_cost(std::size_t bytes) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t trailer = 320;
  const std::size_t paged = (bytes + trailer - 1) / page * page;
  const std::size_t rest = bytes - std::min(bytes, paged);
  return paged + std::bit_ceil(rest + trailer) + 256;
}

/// This allows for IPv6's headers, so it may be too high for IPv4.
constexpr std::size_t datagram_cost(std::size_t bytes) {
  const std::size_t framed = bytes + 400;
  if (framed > 16'384) return bytes + 1024;
  return (framed <= 576 ? 576 : std::bit_ceil(framed)) + 256;
}

}  // namespace twinrun::detail::io
