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
  void set_name(std::string_view name) override { object_.set_name(name); }
  void close() noexcept override;
  Opened<StreamSocket> accept(IoCall& call) override;

  /// Whether the backlog is as long as Linux lets it be.
  bool is_full() const;
  /// Puts the server's end of a new connection into the backlog.
  void admit(std::shared_ptr<StreamSocket> end);

  std::string path;  ///< Empty for TCP.

 private:
  Object object_;
  std::deque<std::shared_ptr<StreamSocket>> backlog_;
  WaitQueue acceptors_;
};

}  // namespace twinrun::detail::io
