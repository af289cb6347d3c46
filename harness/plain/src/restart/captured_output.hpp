#pragma once

#include <string>
#include <vector>

namespace twinrun::plain {

/// While it lives, one of the process's descriptors leads to a file in memory.
class CapturedOutput {
 public:
  explicit CapturedOutput(int descriptor);
  ~CapturedOutput();
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;

  /// What was written since the last call.
  std::vector<std::string> take_lines() const;

 private:
  int descriptor_;
  int original_;
};

}  // namespace twinrun::plain
