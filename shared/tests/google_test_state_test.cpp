// GoogleTest's own macros, in tasks that take turns and change threads.
#include <gtest/gtest-spi.h>

#include <string>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

SUITE_ON_EVERY_RUNTIME(GoogleTestState);

std::string text_of_a_failure() {
  ::testing::TestPartResultArray failures;
  {
    const ::testing::ScopedFakeTestPartResultReporter reporter(
        ::testing::ScopedFakeTestPartResultReporter::INTERCEPT_ONLY_CURRENT_THREAD, &failures);
    yield();
    ADD_FAILURE();
  }
  return failures.size() == 1 ? failures.GetTestPartResult(0).message() : "another task's failures";
}

TEST_P(GoogleTestState, FollowsEachTask) {
  SCOPED_TRACE("the caller's");
  twinrun::run(with_domains(2), [] {
    scope([](Scope& tasks) {
      for (const std::string name : {"first", "second", "third"}) {
        tasks.spawn([name] {
          SCOPED_TRACE(name);
          ASSERT_NO_FATAL_FAILURE(roam(1));
          const std::string text = text_of_a_failure();
          EXPECT_TRUE(text.contains(": " + name)) << text;
          EXPECT_EQ(text.find(__FILE__), text.rfind(__FILE__)) << text;
        });
      }
    });
  });
}

}  // namespace
}  // namespace twinrun::test
