#include <algorithm>

#include <twinrun/net/resolve.hpp>

#include "facade.hpp"

namespace twinrun::net {
namespace {

class ResolveCategory final : public std::error_category {
 public:
  const char* name() const noexcept override { return "twinrun.resolve"; }

  std::string message(int value) const override {
    switch (static_cast<ResolveError>(value)) {
      case ResolveError::not_found:
        return "host not found";
      case ResolveError::try_again:
        return "the name server did not answer";
      case ResolveError::failed:
        break;
    }
    return "name resolution failed";
  }
};

}  // namespace

std::error_code make_error_code(ResolveError error) {
  static const ResolveCategory category;
  return {static_cast<int>(error), category};
}

IoResult<std::vector<Address>> resolve(std::string_view host, std::uint16_t port, Location where) {
  using namespace detail::io;
  return on_network(trace::Op::blocking, where, [&](IoCall& call, Network& network) -> IoResult<std::vector<Address>> {
    if (const auto numeric = Address::parse(host, port)) return std::vector{*numeric};
    if (host.empty() || host.contains('\0')) return fail(std::errc::invalid_argument);
    auto found = network.look_up(call, std::string(host));
    if (found) {
      for (Address& address : *found) address = address.with_port(port);
    }
    return found;
  });
}

}  // namespace twinrun::net

namespace twinrun::detail::io {

IoResult<std::vector<Address>> addresses_of(std::string_view host, std::uint16_t port, Location where) {
  if (const auto numeric = Address::parse(host, port)) return std::vector{*numeric};
  return net::resolve(host, port, where);
}

// One address is chosen before any is tried. Otherwise a second server on a port would quietly get the other family.
IoResult<Address> address_to_bind(std::string_view host, std::uint16_t port, Location where) {
  const auto all = addresses_of(host, port, where);
  if (!all) return Failed(all.error());
  const auto ipv4 = std::ranges::find_if(*all, &Address::is_ipv4);
  return ipv4 == all->end() ? all->front() : *ipv4;
}

}  // namespace twinrun::detail::io
