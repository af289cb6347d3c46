// GoogleTest's habits in bodies that pass.
#include <gmock/gmock.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include <twinrun/gtest.hpp>
#include <twinrun/platform/sanitizers.hpp>

namespace twinrun {
namespace {

void yield_inside_helpers() {
  SCOPED_TRACE("in a task");
  ASSERT_NO_FATAL_FAILURE(yield());
  EXPECT_NO_FATAL_FAILURE({
    SCOPED_TRACE("deeper");
    yield();
  });
}

void nest_helpers() {
  SCOPED_TRACE("in the body");
  scope([](Scope& tasks) {
    for (int task = 0; task < 3; ++task) tasks.spawn(yield_inside_helpers);
    yield_inside_helpers();
  });
}

TWINRUN_TEST(Framework, HelpersMaySpanSwitches, .runs = 200) { nest_helpers(); }

TEST(Framework, HelpersMaySpanMigrationsAndTheCallersTraceSurvives) {
  SCOPED_TRACE("of the caller");
  const Finding found = check({.runs = 200}, nest_helpers);
  EXPECT_EQ(found.verdict, Verdict::pass) << found.report;
  EXPECT_NONFATAL_FAILURE(ADD_FAILURE(), "of the caller");
}

TEST(Framework, ADeathTestMayExitInsideARun) {
  if (detail::under_tsan || detail::under_asan) GTEST_SKIP() << "a sanitizer objects to an exit from a fork of a task";
  EXPECT_EQ(explore({.runs = 2}, [] { EXPECT_EXIT(std::exit(0), ::testing::ExitedWithCode(0), ""); }).verdict,
            Verdict::pass);
}

struct MockDoor {
  MOCK_METHOD(void, open, ());
  MOCK_METHOD(void, shut, ());
};

TEST(Framework, EachTaskHasItsOwnSequenceOfMockCalls) {
  const auto use_a_door = [] {
    MockDoor door;
    {
      const ::testing::InSequence in_order;
      EXPECT_CALL(door, open());
      yield();
      EXPECT_CALL(door, shut());
    }
    yield();
    door.open();
    door.shut();
  };
  const Finding found = check({.runs = 100}, [&] {
    scope([&](Scope& tasks) {
      for (int task = 0; task < 3; ++task) tasks.spawn(use_a_door);
    });
  });
  EXPECT_EQ(found.verdict, Verdict::pass) << found.report;
}

class Account : public ::testing::Test {
 public:
  static void SetUpTestSuite() { ++suites_set_up; }

 protected:
  static inline int suites_set_up = 0;
  static inline int open_accounts = 0;
  Atomic<int> balance_;

 private:
  void SetUp() override {
    ++open_accounts;
    if (current_is_searched()) balance_.store(balance_.load() + 10);
  }
  void TearDown() override { --open_accounts; }
  static bool current_is_searched() {
    return std::string(::testing::UnitTest::GetInstance()->current_test_info()->name()) == "IsFreshInEachRun";
  }
};

TWINRUN_TEST_F(Account, IsFreshInEachRun, .runs = 50) {
  EXPECT_EQ(balance_.exchange(1), 10);
  EXPECT_EQ(open_accounts, 1);
  EXPECT_GE(suites_set_up, 1);
}

TEST_F(Account, AlsoServesAnOrdinaryTest) { EXPECT_EQ(open_accounts, 1); }

TEST(TimeLimit, EndsASearchAndSaysAfterHowManyRuns) {
  const Finding found = explore({.runs = SIZE_MAX, .time_limit = std::chrono::milliseconds(20)}, [] { yield(); });
  EXPECT_EQ(found.verdict, Verdict::pass);
  EXPECT_TRUE(found.out_of_time);
  EXPECT_THAT(found.report, ::testing::HasSubstr(" in " + std::to_string(found.runs) + " run"));
  EXPECT_FALSE(explore({.runs = 5, .time_limit = std::chrono::hours(1)}, [] { yield(); }).out_of_time);
  EXPECT_THROW(std::ignore = explore({.time_limit = std::chrono::seconds(0)}, [] {}), std::invalid_argument);
}

}  // namespace
}  // namespace twinrun
