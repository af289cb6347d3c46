#pragma once

#include <cstdint>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <vector>

#include <twinrun/error.hpp>
#include <twinrun/location.hpp>
#include <twinrun/net/address.hpp>

namespace twinrun::net {

enum class ResolveError { not_found = 1, try_again, failed };
std::error_code make_error_code(ResolveError error);

/// The addresses of `host`, best first, and at least one. The lookup holds no worker.
[[nodiscard]] IoResult<std::vector<Address>> resolve(std::string_view host, std::uint16_t port, Location where = {});

}  // namespace twinrun::net

template <>
struct std::is_error_code_enum<twinrun::net::ResolveError> : std::true_type {};
