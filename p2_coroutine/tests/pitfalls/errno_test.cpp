// <string> comes first on purpose: its inline code is then read before twinrun can say anything about errno.
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <string>

#include "support/every_runtime.hpp"

namespace twinrun::test {
namespace {

TEST(Errno, IsThatOfTheThreadToWhichATaskHasMoved) {
  run({.runtime = Runtime::p2, .domains = 2}, [] {
    int wrong = 0;
    for (unsigned round = 0; round < 100; ++round) {
      errno = 0;
      if (::close(-1) < 0 && errno != EBADF) ++wrong;
      roam(round % 2);
    }
    EXPECT_EQ(wrong, 0);
  });
}

TEST(Errno, IsRightInTheStandardLibrarysInlineCode) {
  const std::string huge(30, '9');
  const auto count_wrong = [&]() __attribute__((flatten)) {
    int wrong = 0;
    for (unsigned round = 0; round < 100; ++round) {
      try {
        wrong += std::stol(huge) != 0 ? 1 : 0;
      } catch (const std::out_of_range&) {  // NOLINT(bugprone-empty-catch): this is the right end
      }
      roam(round % 2);
    }
    return wrong;
  };
  EXPECT_EQ(run({.runtime = Runtime::p2, .domains = 2}, count_wrong), 0);
}

}  // namespace
}  // namespace twinrun::test
