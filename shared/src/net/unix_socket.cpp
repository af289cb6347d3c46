#include <twinrun/net/unix_socket.hpp>

#include "../platform/net/system.hpp"
#include "facade.hpp"

namespace twinrun::net {

namespace io = detail::io;

namespace {

IoResult<io::Path> checked_path(std::string_view text) {
  io::Path path{std::string(text)};
  if (text.starts_with('@')) path.text.front() = '\0';
  if (text.empty() || (!path.is_abstract() && text.contains('\0'))) return io::fail(std::errc::invalid_argument);
  if (text.size() > io::longest_socket_path) return io::fail(std::errc::filename_too_long);
  return path;
}

}  // namespace

IoResult<UnixStream> UnixStream::connect(std::string_view path, Location where) {
  const IoResult<io::Path> checked = checked_path(path);
  return checked ? io::connect_to<UnixStream>(*checked, where) : io::Failed(checked.error());
}

IoResult<std::pair<UnixStream, UnixStream>> UnixStream::pair(Location where) {
  const auto body = [](io::IoCall& call, io::Network& network) { return network.connect_pair(call); };
  IoResult<io::StreamPair> ends = io::on_network(trace::Op::connect, where, body);
  if (!ends) return io::Failed(ends.error());
  ends->first->made = ends->second->made = where;
  return std::pair(UnixStream(std::move(ends->first)), UnixStream(std::move(ends->second)));
}

IoResult<UnixListener> UnixListener::bind(std::string_view path, Location where) {
  const IoResult<io::Path> checked = checked_path(path);
  return checked ? io::listen_at<UnixListener>(*checked, where) : io::Failed(checked.error());
}

IoResult<UnixStream> UnixListener::accept(Location where) const { return io::accept_from<UnixStream>(socket(), where); }

}  // namespace twinrun::net
