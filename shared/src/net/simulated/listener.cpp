#include "listener.hpp"

#include "connection.hpp"
#include "network.hpp"

namespace twinrun::detail::io {

void SimulatedListener::close() noexcept {
  if (std::exchange(closed_, true)) return;
  if (const auto home = network()) {
    touch(*home);
    home->tcp_ports.unbind(*this);
    home->paths.erase(path);
  }
  for (const auto& end : backlog_) abort_connection(*end);
  backlog_.clear();
  wake_waiters(acceptors_);
}

Opened<StreamSocket> SimulatedListener::accept(IoCall& call) {
  while (backlog_.empty()) {
    if (closed_) return fail(Error::closed);
    if (!call.wait(acceptors_)) return fail(Error::cancelled);
  }
  std::shared_ptr<StreamSocket> end = std::move(backlog_.front());
  backlog_.pop_front();
  return end;
}

void SimulatedListener::admit(std::shared_ptr<StreamSocket> end) {
  touch(object_);
  backlog_.push_back(std::move(end));
  wake_waiters(acceptors_);
}

}  // namespace twinrun::detail::io
