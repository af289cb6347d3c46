// Turns a compiler's command into one that builds an instrumented program.
#pragma once

#include <string>
#include <vector>

#include <twinrun/application/installation.hpp>

namespace twinrun::application {

/// Throws InputError for a flag that would hide the program from twinrun.
std::vector<std::string> instrumenting_command(const std::string& compiler, const std::vector<std::string>& arguments,
                                               const Installation& installation);

}  // namespace twinrun::application
