#include <twinrun/net/tcp.hpp>

#include "../platform/net/system.hpp"
#include "facade.hpp"

namespace twinrun::net {

namespace io = detail::io;

IoResult<TcpStream> TcpStream::connect(std::string_view host, std::uint16_t port, Location where) {
  const auto addresses = io::addresses_of(host, port, where);
  if (!addresses) return io::Failed(addresses.error());
  std::error_code first_error;
  for (const Address& address : *addresses) {
    IoResult<TcpStream> stream = connect(address, where);
    if (stream || stream.error() == Error::cancelled) return stream;
    if (!first_error) first_error = stream.error();
  }
  return io::Failed(first_error);
}

IoResult<TcpStream> TcpStream::connect(const Address& address, Location where) {
  return io::connect_to<TcpStream>(address, where);
}

IoResult<> TcpStream::set_nodelay(bool on) const { return set_flag(io::no_delay.level, io::no_delay.option, on); }
IoResult<> TcpStream::set_keepalive(bool on) const { return set_flag(io::keep_alive.level, io::keep_alive.option, on); }

IoResult<TcpListener> TcpListener::bind(std::string_view host, std::uint16_t port, Location where) {
  const IoResult<Address> address = io::address_to_bind(host, port, where);
  return address ? bind(*address, where) : io::Failed(address.error());
}

IoResult<TcpListener> TcpListener::bind(const Address& address, Location where) {
  return io::listen_at<TcpListener>(address, where);
}

IoResult<TcpStream> TcpListener::accept(Location where) const { return io::accept_from<TcpStream>(socket(), where); }

}  // namespace twinrun::net
