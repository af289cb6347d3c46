#include <thread>

#include <twinrun/testing.hpp>

int main() {
  const twinrun::Finding found = twinrun::explore({}, [] {
    int count = 0;
    const std::jthread other([&] { ++count; });
    ++count;
  });
  return found.verdict == twinrun::Verdict::race ? 0 : 1;
}
