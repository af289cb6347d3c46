// A path that starts with `@` or a zero byte is a name in Linux's abstract namespace, and makes no file.
#pragma once

#include <string_view>
#include <utility>

#include <twinrun/net/stream.hpp>

namespace twinrun::net {

class UnixStream : public Stream {
 public:
  using Stream::Stream;

  [[nodiscard]] static IoResult<UnixStream> connect(std::string_view path, Location where = {});
  /// Both ends of a new connection.
  [[nodiscard]] static IoResult<std::pair<UnixStream, UnixStream>> pair(Location where = {});
};

class UnixListener : public Socket {
 public:
  using Socket::Socket;

  /// Fails if there is a file at `path`. Closing removes the one that it makes.
  [[nodiscard]] static IoResult<UnixListener> bind(std::string_view path, Location where = {});

  [[nodiscard]] IoResult<UnixStream> accept(Location where = {}) const;
};

}  // namespace twinrun::net

template <>
struct twinrun::TrustedShared<twinrun::net::UnixStream> : std::true_type {};
template <>
struct twinrun::TrustedShared<twinrun::net::UnixListener> : std::true_type {};
