#include <twinrun/net/stream.hpp>

#include "facade.hpp"

namespace twinrun::detail::io {
namespace {

IoResult<std::size_t> read_some(const std::shared_ptr<Socket>& from, std::span<std::byte> buffer, ReadGoal goal,
                                Location where) {
  return on_socket<StreamSocket>(from, Op::read, where, [&](IoCall& call, StreamSocket& socket) {
    return buffer.empty() ? 0 : socket.read(call, buffer, goal);
  });
}

IoResult<std::size_t> write_some(const std::shared_ptr<Socket>& to, std::span<const std::byte> data, Location where) {
  return on_socket<StreamSocket>(to, Op::write, where, [&](IoCall& call, StreamSocket& socket) {
    return data.empty() ? 0 : socket.write(call, data);
  });
}

/// Calls `move_some` with what is left of `bytes`, and at least once, since that is what checks for cancellation.
template <class Bytes, class F>
net::TransferResult move_all(Bytes bytes, F move_some) {
  for (std::size_t moved = 0;;) {
    const IoResult<std::size_t> count = move_some(bytes.subspan(moved));
    if (!count) return std::unexpected(net::TransferError(count.error(), moved));
    moved += *count;
    if (moved == bytes.size()) return {};
    if (*count == 0) return std::unexpected(net::TransferError(Error::closed, moved));
  }
}

}  // namespace
}  // namespace twinrun::detail::io

namespace twinrun::net {

namespace io = detail::io;

[[gnu::flatten]] IoResult<std::size_t> Stream::read(std::span<std::byte> buffer, Location where) const {
  return io::read_some(socket(), buffer, io::ReadGoal::some, where);
}

[[gnu::flatten]] IoResult<std::size_t> Stream::write(std::span<const std::byte> data, Location where) const {
  return io::write_some(socket(), data, where);
}

[[gnu::flatten]] TransferResult Stream::read_exact(std::span<std::byte> buffer, Location where) const {
  return io::move_all(
      buffer, [from = socket(), where](auto rest) { return io::read_some(from, rest, io::ReadGoal::all, where); });
}

[[gnu::flatten]] TransferResult Stream::write_all(std::span<const std::byte> data, Location where) const {
  return io::move_all(data, [to = socket(), where](auto rest) { return io::write_some(to, rest, where); });
}

IoResult<> Stream::shutdown_write(Location where) const {
  return io::on_socket<io::StreamSocket>(socket(), trace::Op::shutdown, where,
                                         [](io::IoCall&, io::StreamSocket& stream) { return stream.shutdown_write(); });
}

}  // namespace twinrun::net
