// Which notes are about the same thing as a failure.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace twinrun::reports {

/// Each number in `text` with the word before it, such as "term 8" for "two leaders in term 8" or for "term=8".
std::set<std::string> topics_of(std::string_view text);

}  // namespace twinrun::reports
