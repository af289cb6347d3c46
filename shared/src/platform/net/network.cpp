#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include <twinrun/net/resolve.hpp>

#include "../../net/blocking_pool.hpp"
#include "sockets.hpp"

namespace twinrun::detail::io {
namespace {

IoResult<std::vector<Address>> ask_resolver(const std::string& name) {
  using enum net::ResolveError;
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  errno = 0;
  const int error = getaddrinfo(name.c_str(), nullptr, &hints, &first);
  // The C library says that a name is unknown even when it had no descriptor with which to look it up.
  const bool starved = errno == EMFILE || errno == ENFILE;
  if ((error == EAI_SYSTEM && errno != 0) || (error != 0 && starved)) return Failed(last_error());
  if (error == EAI_MEMORY) return fail(std::errc::not_enough_memory);
  if (error == EAI_NONAME || error == EAI_NODATA || error == EAI_ADDRFAMILY) return Failed(not_found);
  if (error != 0) return Failed(error == EAI_AGAIN ? try_again : failed);

  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  std::vector<Address> addresses;
  for (const addrinfo* entry = first; entry; entry = entry->ai_next) {
    NativeAddress native;
    std::memcpy(&native.storage, entry->ai_addr, entry->ai_addrlen);
    if (std::ranges::count(addresses, native.to_address()) == 0) addresses.push_back(native.to_address());
  }
  return addresses;
}

template <class S>
Opened<S> open_socket(IoCall& call, int family, int type) {
  if (const IoResult<> prepared = prepare_poller(call); !prepared) return Failed(prepared.error());
  const auto number = checked(socket(family, type | socket_flags, 0));
  if (!number) return Failed(number.error());
  auto opened = std::make_shared<S>(static_cast<int>(*number), family);
  // An accepted socket inherits this from its listener.
  if (opened->is_ip() && type == SOCK_STREAM) std::ignore = opened->set_flag(IPPROTO_TCP, TCP_NODELAY, true);
  return opened;
}

template <class S>
Opened<S> open_bound_socket(IoCall& call, NativeAddress address, int type) {
  Opened<S> opened = open_socket<S>(call, address.family(), type);
  if (!opened) return opened;
  S& made = **opened;
  // A restarted server must not wait for its old connections to die away. On UDP this would share the port.
  if (made.is_ip() && type == SOCK_STREAM) std::ignore = made.set_flag(SOL_SOCKET, SO_REUSEADDR, true);
  if (address.family() == AF_INET6) std::ignore = made.set_flag(IPPROTO_IPV6, IPV6_V6ONLY, false);
  const IoResult<> bound = made.once([&](int number) { return bind(number, address.data(), address.size); });
  if (!bound) return Failed(bound.error());
  made.local = made.ask_address(getsockname);
  return opened;
}

class RealNetwork final : public Network {
 public:
  const Object* identity() const override { return nullptr; }

  IoResult<std::vector<Address>> look_up(IoCall& call, std::string name) override {
    const auto answer = std::make_shared<IoResult<std::vector<Address>>>();
    try {
      if (!run_on_pool(call, [answer, name] { *answer = ask_resolver(name); })) return fail(Error::cancelled);
    } catch (const std::system_error& no_thread) {
      return Failed(no_thread.code());
    }
    return std::move(*answer);
  }

  Opened<ListeningSocket> listen(IoCall& call, const Endpoint& endpoint) override {
    Opened<RealListener> opened = open_bound_socket<RealListener>(call, NativeAddress(endpoint), SOCK_STREAM);
    if (!opened) return opened;
    if (const Path* path = std::get_if<Path>(&endpoint); path && !path->is_abstract()) (*opened)->own_file(path->text);
    // The system cuts the backlog down to net.core.somaxconn.
    const IoResult<> listening = (*opened)->once([](int number) { return ::listen(number, INT_MAX); });
    return listening ? opened : Failed(listening.error());
  }

  Opened<StreamSocket> connect(IoCall& call, const Endpoint& endpoint) override {
    const NativeAddress target(endpoint);
    Opened<RealStream> opened = open_socket<RealStream>(call, target.family(), SOCK_STREAM);
    if (!opened) return opened;
    const IoResult<> connected = (*opened)->connect(call, target);
    return connected ? opened : Failed(connected.error());
  }

  IoResult<StreamPair> connect_pair(IoCall& call) override {
    if (const IoResult<> prepared = prepare_poller(call); !prepared) return Failed(prepared.error());
    std::array<int, 2> numbers{};
    if (socketpair(AF_UNIX, SOCK_STREAM | socket_flags, 0, numbers.data()) < 0) return Failed(last_error());
    return StreamPair(std::make_shared<RealStream>(numbers[0], AF_UNIX),
                      std::make_shared<RealStream>(numbers[1], AF_UNIX));
  }

  Opened<DatagramSocket> bind_datagram(IoCall& call, const Address& address) override {
    return open_bound_socket<RealDatagramSocket>(call, NativeAddress(address), SOCK_DGRAM);
  }
};

}  // namespace

Network& real_network() {
  static RealNetwork network;
  return network;
}

}  // namespace twinrun::detail::io
