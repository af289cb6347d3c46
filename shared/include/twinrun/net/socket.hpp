#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include <twinrun/error.hpp>
#include <twinrun/location.hpp>
#include <twinrun/net/address.hpp>
#include <twinrun/send.hpp>

namespace twinrun {

namespace detail::io {
class Socket;
}

namespace net {

/// What every socket has. A socket can be moved but not copied, and closes when destroyed. Several tasks may use one at
/// once. One that is default-constructed or moved from counts as closed.
class Socket {
 public:
  Socket() = default;
  explicit Socket(std::shared_ptr<detail::io::Socket> opened) : socket_(std::move(opened)) {}
  Socket(Socket&&) noexcept = default;
  Socket& operator=(Socket&& other) noexcept;
  ~Socket();

  /// Every call that waits, and every later one, gives `closed`.
  void close(Location where = {}) const;

  /// What reports call it. This is no step. The two ends of a connection are one object there, which has both names.
  void set_name(std::string_view name) const;

  /// The descriptor, for options that have no function here. It is -1 if the socket is closed or simulated.
  int native_handle() const;

 protected:
  Address local_address() const;
  Address peer_address() const;
  IoResult<> set_flag(int level, int option, bool on) const;
  const std::shared_ptr<detail::io::Socket>& socket() const { return socket_; }

 private:
  std::shared_ptr<detail::io::Socket> socket_;
};

}  // namespace net

}  // namespace twinrun
