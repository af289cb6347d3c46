#pragma once

#include <cstdint>
#include <string_view>

#include <twinrun/net/stream.hpp>

namespace twinrun::net {

class TcpStream : public Stream {
 public:
  using Stream::Stream;

  /// Tries each address of `host` in turn. If all fail, the error is that of the first.
  [[nodiscard]] static IoResult<TcpStream> connect(std::string_view host, std::uint16_t port, Location where = {});
  [[nodiscard]] static IoResult<TcpStream> connect(const Address& address, Location where = {});

  using Socket::local_address;
  using Socket::peer_address;

  // Neither is a cancellation point.
  /// TCP_NODELAY, which is on from the start.
  [[nodiscard]] IoResult<> set_nodelay(bool on) const;
  [[nodiscard]] IoResult<> set_keepalive(bool on) const;
};

class TcpListener : public Socket {
 public:
  using Socket::Socket;

  /// Port 0 takes any that is free. Of a name's addresses it prefers IPv4. `::` listens on IPv4 too.
  [[nodiscard]] static IoResult<TcpListener> bind(std::string_view host, std::uint16_t port, Location where = {});
  [[nodiscard]] static IoResult<TcpListener> bind(const Address& address, Location where = {});

  [[nodiscard]] IoResult<TcpStream> accept(Location where = {}) const;

  using Socket::local_address;
  std::uint16_t port() const { return local_address().port(); }
};

}  // namespace twinrun::net

template <>
struct twinrun::TrustedShared<twinrun::net::TcpStream> : std::true_type {};
template <>
struct twinrun::TrustedShared<twinrun::net::TcpListener> : std::true_type {};
