#pragma once

#include <deque>
#include <string>

#include "socket.hpp"

namespace twinrun::detail::io {

class SimulatedListener final : public SimulatedSocket<ListeningSocket> {
 public:
  SimulatedListener(std::weak_ptr<SimulatedNetwork> network, Location where)
      : SimulatedSocket(std::move(network)), object_("listener", where) {}

  const Object* identity() const override { return &object_; }
  bool is_closed() const override { return closed_; }
  void close() noexcept override;
  Opened<StreamSocket> accept(IoCall& call) override;

  /// Puts the server's end of a new connection into the backlog, which has no limit.
  void admit(std::shared_ptr<StreamSocket> end);

  std::string path;  ///< Empty for TCP.

 private:
  Object object_;
  bool closed_ = false;
  std::deque<std::shared_ptr<StreamSocket>> backlog_;
  WaitQueue acceptors_;
};

}  // namespace twinrun::detail::io
