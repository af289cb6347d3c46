// What the network's portable half asks of the system, besides the sockets of `real_network`.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include <twinrun/core/watch.hpp>

#include "../../net/io_call.hpp"

namespace twinrun::detail::io {

/// An option of a socket that is either on or off.
struct SocketFlag {
  int level;
  int option;
};
extern const SocketFlag no_delay;
extern const SocketFlag keep_alive;

/// In bytes, for a Unix socket.
extern const std::size_t longest_socket_path;

// Between an IP address and its text. Four bytes are IPv4, and sixteen IPv6.
bool parse_ip(const std::string& text, std::span<std::uint8_t> bytes);
std::string ip_text(std::span<const std::uint8_t> bytes);

/// Such as "EPIPE". Null if the system has no name for it.
const char* error_name(int error);

/// Whether a descriptor that is not one of ours becomes ready within `patience`. This holds the thread.
IoResult<bool> is_ready(int descriptor, Direction direction, std::chrono::milliseconds patience = {});
/// Waits for the same, and holds no thread. Not for seeded mode.
IoResult<> wait_through_poller(IoCall& call, int descriptor, Direction direction);

}  // namespace twinrun::detail::io
