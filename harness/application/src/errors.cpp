#include <fmt/format.h>

#include <algorithm>

#include <twinrun/application/errors.hpp>

namespace twinrun::application {

void require_among(const std::vector<std::string>& known, const std::string& name, std::string_view noun) {
  if (std::ranges::count(known, name) != 0) return;
  throw InputError(fmt::format("there is no {} called '{}'; there are {}", noun, name, fmt::join(known, ", ")));
}

}  // namespace twinrun::application
