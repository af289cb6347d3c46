// Ordinary uses of moodycamel's ConcurrentQueue and ReaderWriterQueue.
#include <concurrentqueue/blockingconcurrentqueue.h>
#include <readerwriterqueue/readerwritercircularbuffer.h>
#include <readerwriterqueue/readerwriterqueue.h>

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <thread>

#include "cases.hpp"

namespace {

using namespace moodycamel;
using namespace std::chrono_literals;
using Item = std::unique_ptr<int>;

/// So that a few items are enough for blocks to be used again.
struct SmallBlocks : ConcurrentQueueDefaultTraits {
  static constexpr std::size_t BLOCK_SIZE = 2;
  static constexpr int MAX_SEMA_SPINS = 2;
};

/// `produce` is given a function that makes each of its thread's three items.
void two_producers_and_two_consumers(auto produce, auto take) {
  std::atomic<int> sum = 0;
  const auto producer = [&](int bit) { produce([&] { return std::make_unique<int>(1 << bit++); }); };
  const auto consumer = [&] {
    for (int taken = 0; taken < 3; ++taken) {
      Item item;
      while (!take(item)) std::this_thread::yield();
      sum.fetch_add(*item, std::memory_order_relaxed);
    }
  };
  {
    const std::jthread first(producer, 0), second(producer, 3), third(consumer), fourth(consumer);
  }
  assert(sum == 63);
}

auto one_by_one(auto& queue) {
  return [&](auto make) {
    for (int count = 0; count < 3; ++count) queue.enqueue(make());
  };
}

template <class Traits>
void concurrent() {
  ConcurrentQueue<Item, Traits> queue(2);
  two_producers_and_two_consumers(one_by_one(queue), [&](Item& item) { return queue.try_dequeue(item); });
}

void tokens_and_bulk() {
  ConcurrentQueue<Item> queue;
  const auto produce = [&](auto make) {
    const ProducerToken token(queue);
    std::array items{make(), make(), make()};
    queue.enqueue_bulk(token, std::make_move_iterator(items.begin()), items.size());
  };
  two_producers_and_two_consumers(produce, [&](Item& item) {
    ConsumerToken token(queue);
    return queue.try_dequeue_bulk(token, &item, 1) == 1;
  });
}

void blocking() {
  BlockingConcurrentQueue<Item> queue;
  two_producers_and_two_consumers(one_by_one(queue), [&](Item& item) { return queue.wait_dequeue(item), true; });
}

void blocking_with_timeout() {
  BlockingConcurrentQueue<Item, SmallBlocks> queue;
  two_producers_and_two_consumers(one_by_one(queue), [&](Item& item) { return queue.wait_dequeue_timed(item, 1ms); });
}

void one_producer_and_one_consumer(auto give, auto take) {
  const std::jthread producer([&] {
    for (int number = 0; number < 6; ++number) give(std::make_unique<int>(number));
  });
  for (int number = 0; number < 6; ++number) {
    Item item;
    take(item);
    assert(*item == number);
  }
}

void reader_writer() {
  ReaderWriterQueue<Item> queue(1);
  one_producer_and_one_consumer([&](Item item) { queue.enqueue(std::move(item)); },
                                [&](Item& item) {
                                  while (!queue.try_dequeue(item)) continue;
                                });
}

void blocking_reader_writer() {
  BlockingReaderWriterQueue<Item> queue(1);
  one_producer_and_one_consumer([&](Item item) { queue.enqueue(std::move(item)); },
                                [&](Item& item) { queue.wait_dequeue(item); });
}

void circular_buffer() {
  BlockingReaderWriterCircularBuffer<Item> buffer(2);
  one_producer_and_one_consumer([&](Item item) { buffer.wait_enqueue(std::move(item)); },
                                [&](Item& item) { buffer.wait_dequeue(item); });
}

}  // namespace

int main(int, char** words) {
  return run_case(words[1], {{"concurrent", concurrent<ConcurrentQueueDefaultTraits>},
                             {"small_blocks", concurrent<SmallBlocks>},
                             {"tokens_and_bulk", tokens_and_bulk},
                             {"blocking", blocking},
                             {"blocking_with_timeout", blocking_with_timeout},
                             {"reader_writer", reader_writer},
                             {"blocking_reader_writer", blocking_reader_writer},
                             {"circular_buffer", circular_buffer}});
}
