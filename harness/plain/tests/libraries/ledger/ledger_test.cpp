#include "ledger.hpp"

#include <gtest/gtest.h>

#include <thread>

namespace {

void twice_at_once(void (*work)()) { const std::jthread first(work), second(work); }

TEST(Sound, DepositsAddUp) {
  twice_at_once([] { deposit("bank", 1); });
  EXPECT_EQ(balance("bank"), 102);
}

TEST(Sound, ThreadsMayExpect) {
  twice_at_once([] {
    SCOPED_TRACE("in a thread");
    EXPECT_EQ(balance("nobody"), 0);
  });
}

TEST(Faulty, ChecksAndThenActs) {
  twice_at_once([] {
    if (balance("bank") >= 100) deposit("bank", -100);
  });
  EXPECT_EQ(balance("bank"), 0);
}

TEST(Faulty, CountsWithNoLock) {
  const std::jthread other(deposit, "bank", 1);
  EXPECT_EQ(count_accounts(), 1);
}

}  // namespace
