#pragma once

#include <array>

namespace twinrun::detail {

/// GoogleTest keeps SCOPED_TRACE, ASSERT_NO_FATAL_FAILURE and gMock's InSequence for each thread, and crashes if one of
/// them ends on another thread or out of turn. While this object lives, it has that state and the thread has none. So
/// with one around each switch, every task has its own, as if it were a thread.
class KeptGoogleTestState {
 public:
  KeptGoogleTestState() noexcept {
    if (is_needed) [[unlikely]]
      take_from_thread();
  }
  ~KeptGoogleTestState() {
    if (is_needed) [[unlikely]]
      give_to_thread();
  }
  KeptGoogleTestState(const KeptGoogleTestState&) = delete;
  KeptGoogleTestState& operator=(const KeptGoogleTestState&) = delete;

 private:
  /// Whether the program has GoogleTest in it.
  static const bool is_needed;

  void take_from_thread() noexcept;
  void give_to_thread() const noexcept;

  std::array<void*, 3> values_;  ///< Not initialised, since most programs never use them.
};

}  // namespace twinrun::detail
