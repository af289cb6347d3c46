// Ways in which a command ends with no result. Any other exception is a failure of the harness.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <twinrun/storage/files.hpp>

namespace twinrun::application {

using InputError = storage::InputError;

/// Throws an InputError that lists what there is.
void require_among(const std::vector<std::string>& known, const std::string& name, std::string_view noun);

/// A scenario ran into a limit before it had an answer.
struct Undecided : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Whether the system refused a thread, a process or memory. That says nothing about the work that needed it.
bool is_shortage(const std::system_error& error);

struct Interrupted {
  int signal = 0;
};

}  // namespace twinrun::application
