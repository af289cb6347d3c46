#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <twinrun/application/errors.hpp>

namespace twinrun::application {

void require_among(const std::vector<std::string>& known, const std::string& name, std::string_view noun) {
  if (std::ranges::count(known, name) != 0) return;
  throw InputError(fmt::format("there is no {} called '{}'; there are {}", noun, name, fmt::join(known, ", ")));
}

bool is_shortage(const std::system_error& error) {
  return error.code() == std::errc::resource_unavailable_try_again || error.code() == std::errc::not_enough_memory;
}

}  // namespace twinrun::application
