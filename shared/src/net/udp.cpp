#include <twinrun/net/udp.hpp>

#include "facade.hpp"

namespace twinrun::net {

namespace io = detail::io;

IoResult<UdpSocket> UdpSocket::bind(std::string_view host, std::uint16_t port, Location where) {
  const IoResult<Address> address = io::address_to_bind(host, port, where);
  return address ? bind(*address, where) : io::Failed(address.error());
}

IoResult<UdpSocket> UdpSocket::bind(const Address& address, Location where) {
  const auto open = [&](io::IoCall& call, io::Network& network) { return network.bind_datagram(call, address); };
  return io::open_at<UdpSocket>(address, trace::Op::bind, where, open);
}

IoResult<> UdpSocket::send_to(std::span<const std::byte> data, const Address& target, Location where) const {
  const auto body = [&](io::IoCall& call, io::DatagramSocket& from) { return from.send(call, data, target); };
  return io::on_socket<io::DatagramSocket>(socket(), trace::Op::write, where, body);
}

IoResult<Received> UdpSocket::recv_from(std::span<std::byte> buffer, Location where) const {
  const auto body = [&](io::IoCall& call, io::DatagramSocket& at) { return at.receive(call, buffer); };
  return io::on_socket<io::DatagramSocket>(socket(), trace::Op::read, where, body);
}

}  // namespace twinrun::net
