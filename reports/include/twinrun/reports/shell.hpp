#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace twinrun::reports {

/// `word` as a shell reads it back, on one line. It is quoted only if it must be.
std::string shell_quote(std::string_view word);

/// The words as one line to paste. Leading words of the form NAME=value stay assignments.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace twinrun::reports
