#pragma once

#include <algorithm>
#include <cstddef>

#include "../../platform/net/socket_limits.hpp"

namespace twinrun::detail::io {

/// How many of the last bytes written to a TCP connection may still be on the writer's side, where a reset would
/// discard them. Only the first write after an acknowledgement is sure to leave at once, and only if it is small.
class Unsent {
 public:
  std::size_t size() const { return size_; }

  /// `count` bytes were written, so that `unread` now wait. `resumed` ones are the rest of a write that was cut short.
  void note_write(std::size_t count, bool resumed, std::size_t unread) {
    const bool may_be_held = size_ > 0 || (awaits_acknowledgement_ && !resumed);
    size_ += may_be_held ? count : unread - std::min(unread, initial_window);
    awaits_acknowledgement_ = true;
  }
  /// What has been read had arrived.
  void note_read(std::size_t unread) { size_ = std::min(size_, unread); }
  /// Data in the other direction acknowledges all that has arrived.
  void note_reply() { awaits_acknowledgement_ &= size_ > 0; }

 private:
  std::size_t size_ = 0;
  bool awaits_acknowledgement_ = false;
};

}  // namespace twinrun::detail::io
