#pragma once

#include <map>
#include <memory>
#include <string>

#include "datagram_socket.hpp"
#include "listener.hpp"
#include "ports.hpp"

namespace twinrun::detail::io {

/// The network of one seeded run. Its object stands for the conditions and for who is bound where.
class SimulatedNetwork final : public Network, public Object, public std::enable_shared_from_this<SimulatedNetwork> {
 public:
  const Object* identity() const override { return this; }
  IoResult<std::vector<Address>> look_up(IoCall& call, std::string name) override;
  Opened<ListeningSocket> listen(IoCall& call, const Endpoint& endpoint) override;
  Opened<StreamSocket> connect(IoCall& call, const Endpoint& endpoint) override;
  IoResult<StreamPair> connect_pair(IoCall& call) override;
  Opened<DatagramSocket> bind_datagram(IoCall& call, const Address& address) override;

  net::Conditions conditions;
  Ports<SimulatedListener> tcp_ports;
  Ports<SimulatedDatagramSocket> udp_ports;
  std::map<std::string, SimulatedListener*> paths;
  WaitQueue connectors;  ///< Those that found a backlog full.

 private:
  Opened<StreamSocket> connect_tcp(IoCall& call, const Address& target);
  /// Waits for room in the backlog. Gives null if nothing listens there.
  IoResult<SimulatedListener*> reach(IoCall& call, const Endpoint& target);
  SimulatedListener* listener_at(const Endpoint& target) const;
};

}  // namespace twinrun::detail::io
