#include "native_address.hpp"

#include <netinet/in.h>
#include <sys/un.h>

#include <cstddef>
#include <cstring>

namespace twinrun::detail::io {

NativeAddress::NativeAddress(const Endpoint& endpoint) {
  const auto keep = [this](const auto& native) {
    std::memcpy(&storage, &native, sizeof native);
    size = sizeof native;
  };
  if (const Path* path = std::get_if<Path>(&endpoint)) {
    sockaddr_un native{.sun_family = AF_UNIX};
    path->text.copy(native.sun_path, sizeof native.sun_path);
    keep(native);
    // Every byte counts in an abstract name, the padding too.
    if (path->is_abstract()) size = offsetof(sockaddr_un, sun_path) + path->text.size();
  } else if (const auto& address = std::get<Address>(endpoint); address.is_ipv4()) {
    sockaddr_in native{.sin_family = AF_INET, .sin_port = htons(address.port())};
    std::memcpy(&native.sin_addr, std::span(address.bytes()).last<sizeof(in_addr)>().data(), sizeof(in_addr));
    keep(native);
  } else {
    sockaddr_in6 native{.sin6_family = AF_INET6, .sin6_port = htons(address.port()), .sin6_scope_id = address.zone()};
    std::memcpy(&native.sin6_addr, address.bytes().data(), sizeof(in6_addr));
    keep(native);
  }
}

Address NativeAddress::to_address() const {
  Address::Bytes bytes = Address().bytes();
  if (family() == AF_INET) {
    sockaddr_in native;
    std::memcpy(&native, &storage, sizeof native);
    std::memcpy(std::span(bytes).last<sizeof(in_addr)>().data(), &native.sin_addr, sizeof(in_addr));
    return {bytes, ntohs(native.sin_port)};
  }
  if (family() != AF_INET6) return {};
  sockaddr_in6 native;
  std::memcpy(&native, &storage, sizeof native);
  std::memcpy(bytes.data(), &native.sin6_addr, sizeof(in6_addr));
  return {bytes, ntohs(native.sin6_port), native.sin6_scope_id};
}

}  // namespace twinrun::detail::io
