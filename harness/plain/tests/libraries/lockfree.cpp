// Ordinary uses of Boost.Lockfree. Each item is a pointer, so the container must also publish what it points to.
#include <boost/lockfree/queue.hpp>
#include <boost/lockfree/spsc_queue.hpp>
#include <boost/lockfree/stack.hpp>

#include <array>
#include <atomic>
#include <string>
#include <thread>

#include "cases.hpp"

namespace {

namespace lockfree = boost::lockfree;

template <class Container, int... size>
void two_producers_and_two_consumers() {
  Container container{size...};
  std::array<int, 4> items{};
  std::atomic<int> sum = 0;
  const auto produce = [&](int first) {
    for (int at = first; at < first + 2; ++at) {
      items[at] = 1 << at;
      while (!container.push(&items[at])) std::this_thread::yield();
    }
  };
  const auto consume = [&] {
    for (int taken = 0; taken < 2; ++taken) {
      int* item = nullptr;
      while (!container.pop(item)) std::this_thread::yield();
      sum.fetch_add(*item, std::memory_order_relaxed);
    }
  };
  {
    const std::jthread first(produce, 0), second(produce, 2), third(consume), fourth(consume);
  }
  assert(sum == 15 && container.empty());
}

void one_producer_and_one_consumer() {
  lockfree::spsc_queue<std::string, lockfree::capacity<2>> queue;
  const auto text = [](int number) { return std::string(20, 'a') + std::to_string(number); };
  const std::jthread producer([&] {
    for (int number = 0; number < 5; ++number) {
      while (!queue.push(text(number))) continue;
    }
  });
  for (int number = 0; number < 5; ++number) {
    std::string item;
    while (!queue.pop(item)) continue;
    assert(item == text(number));
  }
}

}  // namespace

int main(int, char** words) {
  return run_case(words[1],
                  {{"queue", two_producers_and_two_consumers<lockfree::queue<int*>, 1>},
                   {"bounded_queue", two_producers_and_two_consumers<lockfree::queue<int*, lockfree::capacity<2>>>},
                   {"stack", two_producers_and_two_consumers<lockfree::stack<int*>, 1>},
                   {"bounded_stack", two_producers_and_two_consumers<lockfree::stack<int*, lockfree::capacity<2>>>},
                   {"spsc_queue", one_producer_and_one_consumer}});
}
