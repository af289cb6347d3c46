#include <twinrun/net/socket.hpp>

#include "network.hpp"

namespace twinrun::net {

Socket& Socket::operator=(Socket&& other) noexcept {
  const Socket replaced(std::exchange(socket_, std::move(other.socket_)));
  return *this;
}

Socket::~Socket() {
  if (socket_ && !socket_->is_closed()) close(socket_->made);
}

void Socket::close(Location where) const {
  using namespace detail;
  // A waiter that this wakes may destroy the handle.
  const std::shared_ptr<io::Socket> closing = socket_;
  if (!closing) return;
  TaskRecord* task = current_task();
  if (!task || !closing->is_usable_by(*task)) return closing->close();
  Call call(*task, Op::close, closing->identity(), where, CallKind::quiet);
  call.step();
  closing->close();
  call.record(Status::ok);
}

void Socket::set_name(std::string_view name) const {
  if (socket_) socket_->set_name(name);
}

int Socket::native_handle() const { return socket_ ? socket_->descriptor() : -1; }
Address Socket::local_address() const { return socket_ ? socket_->local : Address(); }
Address Socket::peer_address() const { return socket_ ? socket_->peer : Address(); }

IoResult<> Socket::set_flag(int level, int option, bool on) const {
  return socket_ ? socket_->set_flag(level, option, on) : detail::io::fail(Error::closed);
}

}  // namespace twinrun::net
