#include "datagram_socket.hpp"

#include <algorithm>

#include "network.hpp"

namespace twinrun::detail::io {

void SimulatedDatagramSocket::close() noexcept {
  if (std::exchange(closed, true)) return;
  if (const auto home = network()) {
    touch(*home);
    home->udp_ports.unbind(*this);
  }
  receivers_.interrupt();
}

IoResult<> SimulatedDatagramSocket::send(IoCall&, std::span<const std::byte> data, const Address& target) {
  // 65,535 less the headers that count toward it.
  const std::size_t longest = target.is_ipv4() ? 65507 : 65527;
  if (local.is_ipv4() && !target.is_ipv4()) return fail(std::errc::address_family_not_supported);
  if (target.port() == 0) return fail(std::errc::invalid_argument);
  if (target.is_ipv4() && !local.is_ipv4() && !local.is_wildcard()) return fail(std::errc::network_unreachable);
  if (data.size() > longest) return fail(std::errc::message_size);

  const auto home = network();
  touch(*home, false);
  SimulatedDatagramSocket* receiver = home->udp_ports.find(destination_of(target));
  if (!receiver) return {};
  touch(receiver->object_);
  const Datagram datagram{{data.begin(), data.end()},
                          local.is_wildcard() ? loopback_like(target).with_port(local.port()) : local};
  const Chance::Fate fate = chance_.fate_of_datagram(!receiver->unread_.empty());
  if (fate != Chance::Fate::lost) receiver->deliver(datagram, fate == Chance::Fate::overtakes);
  if (fate == Chance::Fate::doubled) receiver->deliver(datagram, false);
  return {};
}

void SimulatedDatagramSocket::deliver(const Datagram& datagram, bool overtakes) {
  if (unread_bytes_ >= chance_.buffer_size || !memory_.take(datagram.data.size(), chance_)) return;
  receivers_.announce(unread_.empty());
  unread_bytes_ += datagram.data.size();
  unread_.insert(overtakes ? unread_.begin() : unread_.end(), datagram);
}

IoResult<net::Received> SimulatedDatagramSocket::receive(IoCall& call, std::span<std::byte> buffer) {
  if (!receivers_.await(call, chance_, [&] { return closed || !unread_.empty(); })) return fail(Error::cancelled);
  if (closed) return fail(Error::closed);
  const Datagram datagram = std::move(unread_.front());
  unread_.pop_front();
  unread_bytes_ -= datagram.data.size();
  memory_.release(datagram.data.size());
  const std::size_t count = std::min(buffer.size(), datagram.data.size());
  std::copy_n(datagram.data.begin(), count, buffer.begin());
  return net::Received{count, datagram.sender, count < datagram.data.size()};
}

}  // namespace twinrun::detail::io
