#pragma once

#include <string>

void deposit(const std::string& account, int amount);
int balance(const std::string& account);
/// It forgets the lock.
int count_accounts();
