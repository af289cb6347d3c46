#include "ledger.hpp"

#include <map>
#include <mutex>

namespace {

std::mutex mutex;
std::map<std::string, int> balances{{"bank", 100}};

}  // namespace

void deposit(const std::string& account, int amount) {
  const std::lock_guard held(mutex);
  balances[account] += amount;
}

int balance(const std::string& account) {
  const std::lock_guard held(mutex);
  return balances[account];
}

int count_accounts() {
  int count = 0;
  for (const auto& [account, amount] : balances) count += amount != 0;
  return count;
}
