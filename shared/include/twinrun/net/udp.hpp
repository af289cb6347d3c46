#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <twinrun/net/socket.hpp>

namespace twinrun::net {

struct Received {
  std::size_t size = 0;  ///< How much of the buffer was filled.
  Address sender;
  bool truncated = false;  ///< The datagram was longer than the buffer, and the rest of it is lost.
};

class UdpSocket : public Socket {
 public:
  using Socket::Socket;

  /// As `TcpListener::bind`.
  [[nodiscard]] static IoResult<UdpSocket> bind(std::string_view host, std::uint16_t port, Location where = {});
  [[nodiscard]] static IoResult<UdpSocket> bind(const Address& address, Location where = {});

  /// Sends one datagram, whole or not at all. Success does not mean that it arrives.
  [[nodiscard]] IoResult<> send_to(std::span<const std::byte> data, const Address& target, Location where = {}) const;
  /// Waits for one datagram.
  [[nodiscard]] IoResult<Received> recv_from(std::span<std::byte> buffer, Location where = {}) const;

  [[nodiscard]] IoResult<> send_to(std::string_view text, const Address& target, Location where = {}) const {
    return send_to(std::as_bytes(std::span(text)), target, where);
  }
  [[nodiscard]] IoResult<Received> recv_from(std::span<char> buffer, Location where = {}) const {
    return recv_from(std::as_writable_bytes(buffer), where);
  }

  using Socket::local_address;
  std::uint16_t port() const { return local_address().port(); }
};

}  // namespace twinrun::net

template <>
struct twinrun::TrustedShared<twinrun::net::UdpSocket> : std::true_type {};
