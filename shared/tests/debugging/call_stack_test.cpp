#include <algorithm>
#include <array>
#include <csignal>
#include <functional>

#include <twinrun/platform/call_stack.hpp>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

std::array<detail::CodeAddress, 64> stack_room;
std::span<detail::CodeAddress> captured;

constexpr unsigned line_of_capture = __LINE__ + 1;
[[gnu::always_inline]] inline void capture_inlined() { captured = detail::capture_stack(stack_room); }

std::vector<unsigned> users_lines() {
  std::vector<unsigned> lines;
  for (const detail::StackFrame& frame : detail::frames_of(captured)) {
    if (!frame.is_users) continue;
    EXPECT_THAT(frame.file, ::testing::AnyOf(EndsWith("call_stack_test.cpp"), EndsWith("every_runtime.hpp"), ""));
    if (frame.file.ends_with("call_stack_test.cpp")) lines.push_back(frame.line);
  }
  return lines;
}

SUITE_ON_EVERY_RUNTIME(CallStacks);

TEST_P(CallStacks, HaveTheUsersLinesAndInlinedCalls) {
  const unsigned line = __LINE__;
  const std::function<void()> inner = [] { capture_inlined(); };
  run_scope([&](Scope& tasks) { tasks.spawn([&] { inner(); }); });
  EXPECT_EQ(users_lines(), (std::vector{line_of_capture, line + 1, line + 2}));
  EXPECT_THAT(to_string(*detail::innermost_users_frame(captured)), HasSubstr("capture_inlined"));
}

TEST(CallStack, GoesOnThroughASignalHandler) {
  const auto before = std::signal(SIGUSR2, [](int) { capture_inlined(); });
  const unsigned line = __LINE__;
  std::raise(SIGUSR2);
  std::signal(SIGUSR2, before);
  EXPECT_THAT(users_lines(), ::testing::Contains(line + 1));
}

TEST(CallStack, NamesStaticVariablesOnly) {
  const int local = 0;
  EXPECT_THAT(detail::static_variable_at(&stack_room[3]), EndsWith("::stack_room"));
  EXPECT_EQ(detail::static_variable_at(&local), "");
}

}  // namespace
}  // namespace twinrun::test
