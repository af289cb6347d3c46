#include <twinrun/gtest.hpp>

// Checks the balance under the lock and takes the money under the lock, but not under the same one.
void withdraw(twinrun::Mutex<int>& account, int amount) {
  const int balance = *account.with([](int now) { return now; });
  if (balance < amount) return;
  account.with_mut([&](int& now) { now -= amount; }).value();
}

TWINRUN_TEST(Bank, NeverOverdrawn) {
  twinrun::Mutex<int> account(100);
  twinrun::scope([&](twinrun::Scope& scope) {
    scope.spawn({.name = "alice"}, [&] { withdraw(account, 70); });
    scope.spawn({.name = "bob"}, [&] { withdraw(account, 50); });
  });
  EXPECT_GE(*account.with([](int now) { return now; }), 0);
}
