#pragma once

#include <string>
#include <vector>

namespace twinrun::lint {

/// clang-query commands that define the type matchers `unsendable` and `unshareable`: the opposites of the concepts in
/// <twinrun/send.hpp>, but with sight of private fields and captures.
std::vector<std::string> send_matchers();

}  // namespace twinrun::lint
