#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <twinrun/platform/errno.hpp>

namespace twinrun::net {

/// An IPv4 or IPv6 address, and a port. The default is 0.0.0.0:0.
class Address {
 public:
  /// In network order. An IPv4 address has its mapped form, ::ffff:a.b.c.d.
  using Bytes = std::array<std::uint8_t, 16>;

  Address() = default;
  Address(const Bytes& bytes, std::uint16_t port, std::uint32_t zone = 0) : bytes_(bytes), port_(port), zone_(zone) {}
  /// Takes `127.0.0.1`, `::1` or `[::1]`. For a name, see `resolve`.
  [[nodiscard]] static std::optional<Address> parse(std::string_view host, std::uint16_t port);

  bool is_ipv4() const;
  /// Whether it is 0.0.0.0 or ::, which stand for every address of the machine.
  bool is_wildcard() const;
  const Bytes& bytes() const { return bytes_; }
  std::uint16_t port() const { return port_; }
  /// The interface of a link-local IPv6 address, or 0.
  std::uint32_t zone() const { return zone_; }
  Address with_port(std::uint16_t port) const { return {bytes_, port, zone_}; }

  std::string host() const;
  /// `127.0.0.1:80` or `[::1]:80`.
  std::string to_string() const;

  auto operator<=>(const Address&) const = default;

 private:
  Bytes bytes_{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  std::uint16_t port_ = 0;
  std::uint32_t zone_ = 0;
};

std::ostream& operator<<(std::ostream& out, const Address& address);

}  // namespace twinrun::net
