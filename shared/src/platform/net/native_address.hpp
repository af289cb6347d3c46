#pragma once

#include <sys/socket.h>

#include "../../net/network.hpp"

namespace twinrun::detail::io {

/// An address as the system takes and gives it.
struct NativeAddress {
  NativeAddress() = default;
  explicit NativeAddress(const Endpoint& endpoint);

  /// The default address for any family but the two of IP.
  Address to_address() const;
  int family() const { return storage.ss_family; }
  sockaddr* data() { return reinterpret_cast<sockaddr*>(&storage); }

  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
};

}  // namespace twinrun::detail::io
