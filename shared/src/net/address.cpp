#include <algorithm>
#include <charconv>
#include <cstddef>
#include <ostream>

#include <twinrun/net/address.hpp>

#include "../platform/net/system.hpp"

namespace twinrun::net {
namespace {

constexpr std::size_t ipv4_offset = 12;

}  // namespace

std::optional<Address> Address::parse(std::string_view host, std::uint16_t port) {
  if (host.contains('\0')) return std::nullopt;
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  const std::string text(host.substr(0, host.contains(':') ? host.find('%') : host.size()));
  std::uint32_t zone = 0;
  if (text.size() < host.size()) {
    const std::string_view digits = host.substr(text.size() + 1);
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), zone);
    if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  }
  Bytes bytes = Address().bytes();
  const bool is_ipv6 = bracketed || text.contains(':');
  const bool parsed = detail::io::parse_ip(text, std::span(bytes).subspan(is_ipv6 ? 0 : ipv4_offset));
  return parsed ? std::optional(Address(bytes, port, zone)) : std::nullopt;
}

bool Address::is_ipv4() const {
  const Address any;
  return std::equal(bytes_.begin(), bytes_.begin() + ipv4_offset, any.bytes_.begin());
}

bool Address::is_wildcard() const { return bytes_ == Bytes() || bytes_ == Address().bytes_; }

std::string Address::host() const {
  return detail::io::ip_text(std::span(bytes_).subspan(is_ipv4() ? ipv4_offset : 0)) +
         (zone_ == 0 ? std::string() : '%' + std::to_string(zone_));
}

std::string Address::to_string() const {
  return (is_ipv4() ? host() : '[' + host() + ']') + ':' + std::to_string(port_);
}

std::ostream& operator<<(std::ostream& out, const Address& address) { return out << address.to_string(); }

}  // namespace twinrun::net
