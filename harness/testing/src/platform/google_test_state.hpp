#pragma once

#include <array>
#include <vector>

#include <twinrun/core/settings.hpp>

namespace twinrun::detail {

/// GoogleTest keeps SCOPED_TRACE, ASSERT_NO_FATAL_FAILURE and gMock's InSequence for each thread. This gives each task
/// its own, as if it were a thread. It needs none of GoogleTest's headers, so it serves any file of the program.
class GoogleTestState final : public SwitchListener {
 public:
  /// Whether the program has GoogleTest in it. If not, there is nothing to listen for.
  static bool is_needed();

  /// Both on the thread that starts the run, whose own state is set aside meanwhile.
  void begin_run() noexcept;
  void end_run() noexcept;

  void leaving(TaskIndex task) noexcept override;
  void returned(TaskIndex task) noexcept override;

 private:
  using Values = std::array<void*, 3>;

  static void take_from_thread(Values& values) noexcept;
  static void give_to_thread(const Values& values) noexcept;

  Values callers_{};
  /// Empty until some task has state, so that a body which has none pays little for a switch.
  std::vector<Values> tasks_;
};

}  // namespace twinrun::detail
