// What the public classes share: the way from a handle or a host name to a call on a socket or on the network.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "network.hpp"

namespace twinrun::detail::io {

/// Runs `body(IoCall&, Network&)` as one call.
template <class F>
auto on_network(Op op, Location where, F body) {
  Run& run = this_run();
  Network& network = run.controller() ? simulated_network(run) : real_network();
  return operate(op, network.identity(), where, [&](IoCall& call) { return body(call, network); });
}

/// Runs `body(IoCall&, S&)` as one call. The copy of `socket` lets another task destroy the handle meanwhile.
template <class S, class F>
auto on_socket(std::shared_ptr<Socket> socket, Op op, Location where, F body) {
  if (socket && !socket->is_usable_by(this_record())) [[unlikely]]
    throw Panic("a seeded run can use only its own sockets, and no other run can use them");
  return operate(op, socket ? socket->identity() : nullptr, where,
                 [&](IoCall& call) -> std::invoke_result_t<F, IoCall&, S&> {
                   if (!socket || socket->is_closed()) return fail(Error::closed);
                   return body(call, static_cast<S&>(*socket));
                 });
}

template <class Handle, class S>
IoResult<Handle> to_handle(Opened<S> opened, Location where) {
  if (!opened) return Failed(opened.error());
  (*opened)->made = where;
  return Handle(std::move(*opened));
}

template <class Handle>
IoResult<Handle> listen_at(const Endpoint& endpoint, Location where) {
  const auto body = [&](IoCall& call, Network& network) { return network.listen(call, endpoint); };
  return to_handle<Handle>(on_network(Op::bind, where, body), where);
}

template <class Handle>
IoResult<Handle> connect_to(const Endpoint& endpoint, Location where) {
  const auto body = [&](IoCall& call, Network& network) { return network.connect(call, endpoint); };
  return to_handle<Handle>(on_network(Op::connect, where, body), where);
}

template <class Handle>
IoResult<Handle> accept_from(const std::shared_ptr<Socket>& listener, Location where) {
  const auto body = [](IoCall& call, ListeningSocket& socket) { return socket.accept(call); };
  return to_handle<Handle>(on_socket<ListeningSocket>(listener, Op::accept, where, body), where);
}

/// `net::resolve`, but a numeric host takes no step.
IoResult<std::vector<Address>> addresses_of(std::string_view host, std::uint16_t port, Location where);
IoResult<Address> address_to_bind(std::string_view host, std::uint16_t port, Location where);

}  // namespace twinrun::detail::io
