// The part of system.hpp that makes no system call, and so serves the web's simulated network too.
#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>

#include "system.hpp"

namespace twinrun::detail::io {
namespace {

int family_of(std::span<const std::uint8_t> bytes) { return bytes.size() == sizeof(in_addr) ? AF_INET : AF_INET6; }

}  // namespace

const SocketFlag no_delay{IPPROTO_TCP, TCP_NODELAY};
const SocketFlag keep_alive{SOL_SOCKET, SO_KEEPALIVE};
const std::size_t longest_socket_path = sizeof(sockaddr_un::sun_path) - 1;

bool parse_ip(const std::string& text, std::span<std::uint8_t> bytes) {
  return inet_pton(family_of(bytes), text.c_str(), bytes.data()) == 1;
}

std::string ip_text(std::span<const std::uint8_t> bytes) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(family_of(bytes), bytes.data(), text.data(), text.size());
}

}  // namespace twinrun::detail::io
