// GoogleTest as a TestFramework, and what the macros of <twinrun/gtest.hpp> expand to.
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <twinrun/detail/test_framework.hpp>
#include <twinrun/testing.hpp>

namespace twinrun::detail {

using TestParts = std::vector<::testing::TestPartResult>;

// `HasFatalFailure` and its kin read a private list, which each run must find empty. An explicit instantiation may name
// a private member.
TestParts& parts_of(::testing::TestResult& result);
template <auto list>
struct TestPartsAccess {
  friend TestParts& parts_of(::testing::TestResult& result) { return result.*list; }
};
template struct TestPartsAccess<&::testing::TestResult::test_part_results_>;

inline std::string name_of(const ::testing::TestInfo& test) {
  return std::string(test.test_suite_name()) + "." + test.name();
}

/// While it lives, the failed assertions of all threads go to a search instead of to GoogleTest's report.
class AssertionListener final : private ::testing::TestPartResultArray,
                                public ::testing::ScopedFakeTestPartResultReporter {
 public:
  AssertionListener(const ::testing::TestInfo& test, std::function<bool(Complaint)> hear)
      : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, this),
        hear_(std::move(hear)),
        parts_(parts_of(const_cast<::testing::TestResult&>(*test.result()))),
        earlier_parts_(std::exchange(parts_, {})) {}
  ~AssertionListener() override { parts_ = std::move(earlier_parts_); }

  void ReportTestPartResult(const ::testing::TestPartResult& part) override {
    if (part.passed()) return;
    if (std::ranges::count(parts_, part.type(), &::testing::TestPartResult::type) == 0) parts_.push_back(part);
    if (part.skipped()) {
      skip = part.message();
      return;
    }
    Complaint complaint{part.summary(), part.file_name() != nullptr ? part.file_name() : "",
                        static_cast<std::uint32_t>(std::max(part.line_number(), 0))};
    if (!hear_(complaint)) declined.push_back(std::move(complaint));
  }

  void begin_run() {
    parts_.clear();
    skip.reset();
  }

  std::optional<std::string> skip;
  std::vector<Complaint> declined;

 private:
  std::function<bool(Complaint)> hear_;
  TestParts& parts_;
  TestParts earlier_parts_;
};

class GoogleTest final : public TestFramework {
 public:
  GoogleTest() {
    use_framework(*this);
    mark_as_test_program();
    if (!is_asked_for_cases()) return;
    // The command has shards of its own.
    for (const char* variable : shard_variables) unsetenv(variable);
    ::testing::UnitTest::GetInstance()->listeners().Append(new Lister);
  }

  std::string current_test() const override { return current() != nullptr ? name_of(*current()) : ""; }

  std::set<std::string> selected_tests() const override {
    std::set<std::string> names;
    for (const ::testing::TestInfo* test : tests_to_run()) names.insert(name_of(*test));
    return names;
  }

  Selection only(const std::string& test) const override {
    // Many such processes would overwrite one report, or stop a search at its first failed run.
    return {{"--gtest_filter=" + test},
            {shard_variables[0], shard_variables[1], "GTEST_OUTPUT", "XML_OUTPUT_FILE", "GTEST_REPEAT",
             "GTEST_BREAK_ON_FAILURE", "GTEST_THROW_ON_FAILURE"}};
  }

  Selection unfinished_tests() const override {
    std::string filter = "--gtest_filter=";
    bool has_run = true;
    for (const ::testing::TestInfo* test : tests_to_run()) {
      has_run = has_run && test != current();
      if (!has_run || test->result()->Failed()) filter += name_of(*test) + ":";
    }
    return {{filter}, {shard_variables.begin(), shard_variables.end()}};
  }

  void divert(std::function<bool(Complaint)> hear) override { listener_.emplace(*current(), std::move(hear)); }
  void begin_run() override { listener_->begin_run(); }
  bool wants_skip() const override { return listener_->skip.has_value(); }

  void restore(bool skips) override {
    const std::vector<Complaint> declined = std::move(listener_->declined);
    const std::string reason = listener_->skip.value_or("");
    listener_.reset();
    for (const Complaint& one : declined) ADD_FAILURE_AT(one.file.c_str(), static_cast<int>(one.line)) << one.message;
    if (skips) GTEST_SKIP() << reason;
  }

  void fail(const std::string& report) override { ADD_FAILURE_AT(current()->file(), current()->line()) << report; }

 private:
  struct Lister : ::testing::EmptyTestEventListener {
    void OnTestProgramStart(const ::testing::UnitTest& /*all*/) override { answer_with_cases(); }
  };

  static constexpr std::array shard_variables = {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX"};

  /// In the order in which they run.
  static std::vector<const ::testing::TestInfo*> tests_to_run() {
    const ::testing::UnitTest& all = *::testing::UnitTest::GetInstance();
    std::vector<const ::testing::TestInfo*> tests;
    for (int suite = 0; suite < all.total_test_suite_count(); ++suite) {
      for (int at = 0; at < all.GetTestSuite(suite)->total_test_count(); ++at) {
        const ::testing::TestInfo* test = all.GetTestSuite(suite)->GetTestInfo(at);
        if (test->should_run()) tests.push_back(test);
      }
    }
    return tests;
  }

  static const ::testing::TestInfo* current() { return ::testing::UnitTest::GetInstance()->current_test_info(); }

  std::optional<AssertionListener> listener_;
};

/// Never destroyed, since a death test may exit in the middle of a run.
inline GoogleTest& google_test = *new GoogleTest;

inline void run_google_test(const Search& search, void (*body)()) {
  const std::string name = google_test.current_test();
  const std::string filter = "--gtest_filter=" + name;
  run_test(search, {[body] { body(); }, name, 0, filter});
}

/// A fixture's whole life, as GoogleTest would lead it.
template <class Fixture>
void run_with_fixture() {
  // A fixture may override these two in private.
  struct Access : ::testing::Test {
    using Test::SetUp;
    using Test::TearDown;
  };
  const auto may_go_on = [] { return !::testing::Test::HasFatalFailure() && !::testing::Test::IsSkipped(); };
  const auto fixture = std::make_unique<Fixture>();
  ::testing::Test& test = *fixture;
  if (!may_go_on()) return;
  try {
    (test.*&Access::SetUp)();
    if (may_go_on()) fixture->TestBody();
  } catch (...) {
    (test.*&Access::TearDown)();
    throw;
  }
  (test.*&Access::TearDown)();
}

/// As TEST_F does, but what GoogleTest makes is a `Test`, since the fixture must be made inside each run.
template <class Fixture, class Test>
bool register_with_fixture(const char* suite, const char* name, const char* file, int line) {
  namespace internal = ::testing::internal;
  declare_test(std::string(suite) + "." + name, file);
  return internal::MakeAndRegisterTestInfo(suite, name, nullptr, nullptr, internal::CodeLocation(file, line),
                                           internal::GetTypeId<Fixture>(),
                                           internal::SuiteApiResolver<Fixture>::GetSetUpCaseOrSuite(file, line),
                                           internal::SuiteApiResolver<Fixture>::GetTearDownCaseOrSuite(file, line),
                                           new internal::TestFactoryImpl<Test>) != nullptr;
}

}  // namespace twinrun::detail
