// TWINRUN_TEST(Suite, Name) { ...body, with EXPECT_* and ASSERT_* in any task... }
// Link twinrun::testing and GoogleTest. See docs/testing.md.
#pragma once

#include <gtest/gtest.h>

#include <twinrun/detail/google_test.hpp>
#include <twinrun/testing.hpp>

/// With the fields of a Search: `TWINRUN_TEST(Suite, Name, .runs = 10'000, .racing_timers = true)`.
#define TWINRUN_TEST(...) TWINRUN_DETAIL_TEST(__VA_ARGS__, )

/// The same with a fixture, as in TEST_F. Each run makes, sets up and tears down one of its own, in its first task.
#define TWINRUN_TEST_F(...) TWINRUN_DETAIL_TEST_F(__VA_ARGS__, )

#define TWINRUN_DETAIL_TEST(suite, name, ...)                                                             \
  static void twinrun_body_of_##suite##_##name();                                                         \
  [[maybe_unused]] static const bool twinrun_has_##suite##_##name =                                       \
      ::twinrun::detail::declare_test(#suite "." #name, __FILE__);                                        \
  TEST(suite, name) {                                                                                     \
    ::twinrun::detail::run_google_test(::twinrun::Search{__VA_ARGS__}, twinrun_body_of_##suite##_##name); \
  }                                                                                                       \
  static void twinrun_body_of_##suite##_##name()

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWINRUN_DETAIL_TEST_F(fixture, name, ...)                                                             \
  class fixture##_##name##_Test final : public fixture {                                                      \
   public:                                                                                                    \
    void TestBody() override;                                                                                 \
  };                                                                                                          \
  class fixture##_##name##_Search final : public ::testing::Test {                                            \
    void TestBody() override {                                                                                \
      ::twinrun::detail::run_google_test(::twinrun::Search{__VA_ARGS__},                                      \
                                         ::twinrun::detail::run_with_fixture<fixture##_##name##_Test>);       \
    }                                                                                                         \
  };                                                                                                          \
  [[maybe_unused]] static const bool twinrun_has_##fixture##_##name =                                         \
      ::twinrun::detail::register_with_fixture<fixture, fixture##_##name##_Search>(#fixture, #name, __FILE__, \
                                                                                   __LINE__);                 \
  void fixture##_##name##_Test::TestBody()
// NOLINTEND(bugprone-macro-parentheses)
