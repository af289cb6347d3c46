#pragma once

#include <string>
#include <vector>

namespace twinrun::plain {

/// Races that are known, and are not to be reported. The file has ThreadSanitizer's form.
class Suppressions {
 public:
  /// From the file that TWINRUN_SUPPRESSIONS names, if any. Throws std::invalid_argument.
  static Suppressions from_environment();

  bool empty() const { return patterns_.empty(); }
  /// Whether a pattern matches a part of `name`, which is that of a function, a file or a variable.
  bool match(const std::string& name) const;

 private:
  std::vector<std::string> patterns_;
};

}  // namespace twinrun::plain
