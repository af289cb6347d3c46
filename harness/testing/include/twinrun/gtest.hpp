// TWINRUN_TEST(Suite, Name) { ...body, with EXPECT_* and ASSERT_* in any task... }
// Link twinrun::testing and GoogleTest. See docs/testing.md.
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <string>

#include <twinrun/testing.hpp>

namespace twinrun::detail {

/// While it lives, failed assertions of all threads go to the search instead of to GoogleTest.
class AssertionListener final : private ::testing::TestPartResultArray,
                                public ::testing::ScopedFakeTestPartResultReporter {
 public:
  AssertionListener() : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, this) {}

  void ReportTestPartResult(const ::testing::TestPartResult& result) override {
    if (result.skipped()) skipped = result.message();
    if (!result.failed() || !complain) return;
    complain({result.summary(), result.file_name() != nullptr ? result.file_name() : "",
              static_cast<std::uint32_t>(std::max(result.line_number(), 0))});
  }

  std::function<void(Complaint)> complain;
  std::optional<std::string> skipped;
};

inline void run_google_test(const Search& search, void (*body)(), const char* file, int line) {
  const ::testing::TestInfo& test = *::testing::UnitTest::GetInstance()->current_test_info();
  const std::string name = std::string(test.test_suite_name()) + "." + test.name();
  const std::string filter = "--gtest_filter=" + name;
  Finding finding;
  std::optional<std::string> skipped;
  {
    AssertionListener listener;
    const auto run = [&] {
      if (!listener.skipped) body();
    };
    finding = search_body(search, Compare::first_runs, {run, name, 0, filter, &listener.complain});
    skipped = listener.skipped;
  }
  if (skipped) GTEST_SKIP() << *skipped;
  if (finding.verdict != Verdict::pass) ADD_FAILURE_AT(file, line) << finding.report;
}

}  // namespace twinrun::detail

/// With the fields of a Search: `TWINRUN_TEST(Suite, Name, .runs = 10'000, .racing_timers = true)`.
#define TWINRUN_TEST(...) TWINRUN_DETAIL_TEST(__VA_ARGS__, )

#define TWINRUN_DETAIL_TEST(suite, name, ...)                                                                      \
  static void twinrun_body_of_##suite##_##name();                                                                  \
  TEST(suite, name) {                                                                                              \
    ::twinrun::detail::run_google_test(::twinrun::Search{__VA_ARGS__}, twinrun_body_of_##suite##_##name, __FILE__, \
                                       __LINE__);                                                                  \
  }                                                                                                                \
  static void twinrun_body_of_##suite##_##name()
