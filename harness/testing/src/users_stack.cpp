#include "users_stack.hpp"

#include <algorithm>
#include <vector>

namespace twinrun::detail {

UsersStack users_stack(std::span<const CodeAddress> stack, std::string_view lead) {
  constexpr std::size_t most_frames = 8;
  std::vector<StackFrame> frames = frames_of(stack);
  std::erase_if(frames, [](const StackFrame& frame) { return !frame.is_users; });
  frames.resize(std::min(frames.size(), most_frames));
  UsersStack found;
  for (const StackFrame& frame : frames) {
    found.text.append(found.text.empty() ? lead : "\n  from").append(" ").append(to_string(frame));
    if (found.place.line == 0) found.place = {frame.file, frame.line};
  }
  if (found.place.line == 0) found.text.append(frames.empty() ? "" : "\n").append(advice_on_missing_lines());
  return found;
}

}  // namespace twinrun::detail
