// Two threads count. They race unless this is built with LOCKED, or its argument is `locked`.
#include <cstdio>
#include <mutex>
#include <string_view>
#include <thread>

int hits = 0;

int main(int count, char** words) {
  std::mutex mutex;
  const auto hit = [&] {
    std::unique_lock held(mutex, std::defer_lock);
    if (LOCKED || (count > 1 && std::string_view(words[1]) == "locked")) held.lock();
    ++hits;
  };
  std::thread first(hit);
  std::thread second(hit);
  first.join();
  second.join();
  std::printf("%d\n", hits);
}
