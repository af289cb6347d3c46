#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace twinrun::plain {

/// How an instrumented program is judged. The command passes its flags on in these variables.
struct PlainOptions {
  bool weak_memory = true;    ///< TWINRUN_MEMORY_MODEL: `weak`, or `sc`.
  bool reports_races = true;  ///< TWINRUN_NO_RACES=1 clears it.
  /// From the file that TWINRUN_SUPPRESSIONS names: what follows `race:` on each line.
  std::vector<std::string> suppressions;

  /// Throws std::invalid_argument for a value or a file that makes no sense.
  static PlainOptions from_environment();
  /// Whether a pattern matches a part of `name`, which is that of a function, a file or a variable.
  bool suppresses(const std::string& name) const;
};

}  // namespace twinrun::plain
