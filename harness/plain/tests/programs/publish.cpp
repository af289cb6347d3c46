// Hands a number from one thread to another, in the way that the argument names.
#include <atomic>
#include <cassert>
#include <cstdio>
#include <string_view>
#include <thread>

int payload = 0;
std::atomic<int> atomic_payload = 0;
std::atomic<bool> ready = false;

int main(int /*count*/, char** words) {
  const std::string_view way = words[1];
  const std::jthread writer([way] {
    if (way == "early") ready = true;
    if (way == "relaxed") {
      atomic_payload.store(42, std::memory_order_relaxed);
      ready.store(true, std::memory_order_relaxed);
    } else {
      payload = 42;
      ready = true;
    }
  });
  if (!ready.load(std::memory_order_acquire)) return 0;
  const int seen = way == "relaxed" ? atomic_payload.load(std::memory_order_relaxed) : payload;
  assert(seen == 42);
  std::printf("%d\n", seen);
}
