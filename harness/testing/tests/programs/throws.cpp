// Prints the reports of two searches that end in an exception.
#include <iostream>
#include <vector>

#include <twinrun/testing.hpp>

[[gnu::noinline]] void look_up(const std::vector<int>& values) {
  twinrun::print(values.at(values.size()));  // out of range
}

int main() {
  const auto receives_nothing = [] {
    const auto [sender, receiver] = twinrun::channel<int>(1);
    twinrun::Mutex<int> mutex(0);
    const auto unlocks_while_unwinding = mutex.lock();
    twinrun::print(receiver.try_recv().value());  // empty
  };
  const auto looks_too_far = [] {
    twinrun::yield();
    look_up(std::vector<int>(twinrun::random(3)));
  };
  std::cout << twinrun::explore({}, receives_nothing).report << twinrun::explore({}, looks_too_far).report;
}
