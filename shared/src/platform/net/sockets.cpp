#include "sockets.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace twinrun::detail::io {

IoResult<> RealStream::connect(IoCall& call, NativeAddress target) {
  const auto begin = [&](int number) { return checked(::connect(number, target.data(), target.size)); };
  if (!is_ip()) {
    // A Unix socket gives EAGAIN while the listener's backlog is full, and no edge says when it no longer is.
    using namespace std::chrono_literals;
    for (auto pause = 1ms;; pause = std::min(2 * pause, 64ms)) {
      if (const auto result = file.use(begin); !would_block(result)) return without_count(result);
      if (!call.sleep(pause)) return fail(Error::cancelled);
    }
  }

  // Asking again gives the outcome, and unlike SO_ERROR is not fooled by an edge that was meant for another socket.
  const auto connected = file.retry(call, Direction::out, [&](int number) -> IoResult<std::size_t> {
    const auto result = begin(number);
    if (local.port() == 0) {
      local = ask_address(getsockname);
      file.set_flow(local.port());
    }
    const int error = result ? 0 : result.error().value();
    if (error == EINPROGRESS || error == EALREADY) return fail(std::errc::operation_would_block);
    if (error == EAGAIN) return fail(std::errc::address_not_available);  // out of ports, which no edge would end
    return error == EISCONN ? 0 : result;
  });
  if (!connected) return Failed(connected.error());
  peer = target.to_address();
  if (peer.is_wildcard()) peer = ask_address(getpeername);
  // With no listener, Linux may pick the target's own port for this end, and connect the socket to itself.
  return local == peer ? fail(std::errc::connection_refused) : IoResult<>();
}

IoResult<std::size_t> RealStream::read(IoCall& call, std::span<std::byte> buffer, ReadGoal) {
  // A short read has emptied a TCP socket. On a Unix socket it may only have met a descriptor that is being passed.
  const auto attempt = [&](int number) { return checked(recv(number, buffer.data(), buffer.size(), 0)); };
  return file.retry(call, Direction::in, attempt, is_ip() ? buffer.size() : 0);
}

IoResult<std::size_t> RealStream::write(IoCall& call, std::span<const std::byte> data) {
  return file.retry(call, Direction::out,
                    [&](int number) { return checked(::send(number, data.data(), data.size(), MSG_NOSIGNAL)); });
}

IoResult<> RealStream::shutdown_write() {
  return once([](int number) { return shutdown(number, SHUT_WR); });
}

void RealListener::own_file(const std::string& path) {
  std::error_code unknown;
  path_ = std::filesystem::absolute(path, unknown);
  made_ = file_at_path();
}

std::optional<RealListener::FileId> RealListener::file_at_path() const {
  struct stat status{};
  if (lstat(path_.c_str(), &status) != 0) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

void RealListener::close() noexcept {
  // A successor may have taken the path over. The open socket keeps its own inode's number from being reused.
  const bool is_own = made_ && made_ == file_at_path();
  if (file.close() && is_own) unlink(path_.c_str());
}

Opened<StreamSocket> RealListener::accept(IoCall& call) {
  // These belong to a connection that failed while it waited, and say nothing of the listener.
  static constexpr std::array passing{ECONNABORTED, EPROTO,       ENETDOWN,   ENOPROTOOPT, EHOSTDOWN,
                                      ENONET,       EHOSTUNREACH, EOPNOTSUPP, ENETUNREACH};
  NativeAddress from;
  const auto accepted = file.retry(call, Direction::in, [&](int number) -> IoResult<std::size_t> {
    from.size = sizeof from.storage;
    const auto result = checked(accept4(number, from.data(), &from.size, socket_flags));
    return result || std::ranges::count(passing, result.error().value()) == 0 ? result : fail(std::errc::interrupted);
  });
  if (!accepted) return Failed(accepted.error());
  auto stream = std::make_shared<RealStream>(static_cast<int>(*accepted), family());
  stream->local = local.is_wildcard() ? stream->ask_address(getsockname) : local;
  stream->peer = from.to_address();
  if (is_ip()) stream->file.set_flow(stream->peer.port());
  return stream;
}

IoResult<> RealDatagramSocket::send(IoCall& call, std::span<const std::byte> data, const Address& target) {
  NativeAddress to(target);
  return without_count(file.retry(call, Direction::out, [&](int number) {
    return checked(sendto(number, data.data(), data.size(), MSG_NOSIGNAL, to.data(), to.size));
  }));
}

IoResult<net::Received> RealDatagramSocket::receive(IoCall& call, std::span<std::byte> buffer) {
  NativeAddress from;
  const auto length = file.retry(call, Direction::in, [&](int number) {
    return checked(recvfrom(number, buffer.data(), buffer.size(), MSG_TRUNC, from.data(), &from.size));
  });
  if (!length) return Failed(length.error());
  return net::Received{std::min(*length, buffer.size()), from.to_address(), *length > buffer.size()};
}

}  // namespace twinrun::detail::io
