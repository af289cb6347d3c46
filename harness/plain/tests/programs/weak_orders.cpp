// weak_orders SHAPE [LINE=ORDER...]: programs that fail because their orders are too weak. Each access is relaxed
// unless an argument names its line, so that a test can follow a report's advice without compiling again.
#undef NDEBUG
#include <semaphore.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <source_location>
#include <string_view>
#include <thread>

namespace {

std::array<std::memory_order, 300> order_by_line{};

std::memory_order order(std::source_location here = std::source_location::current()) {
  return order_by_line.at(here.line());
}

std::atomic<int> x;
std::atomic<int> y;
std::atomic<int> z;
std::array<int, 2> seen;

template <class... Bodies>
void together(Bodies... bodies) {
  for (std::thread& thread : std::array{std::thread(+bodies)...}) thread.join();
}

void send() {
  x.store(1, order());
  y.store(1, order());
}

void message() {
  x.store(0, order());  // the older store
  together([] { send(); },
           [] {
             if (y.load(order()) == 0) return;
             assert(x.load(order()) == 1);
           });
}

void message_passed_on() {
  together([] { send(); },
           [] {
             if (y.load(order()) == 0) return;
             z.store(1, order());
           },
           [] {
             if (z.load(order()) == 0) return;
             assert(x.load(order()) == 1);
           });
}

void message_through_update() {
  together([] { send(); }, [] { y.fetch_add(10, order()); },
           [] {
             if (y.load(order()) != 11) return;
             assert(x.load(order()) == 1);
           });
}

void message_to_failed_swap() {
  together([] { send(); },
           [] {
             int expected = 0;
             if (y.compare_exchange_strong(expected, 2, std::memory_order_acq_rel, order())) return;
             assert(x.load(order()) == 1);
           });
}

void message_about_a_read() {
  together([] { x.store(1, order()); },
           [] {
             if (x.load(order()) == 0) return;
             y.store(1, order());
           },
           [] {
             if (y.load(order()) == 0) return;
             assert(x.load(order()) == 1);
           });
}

bool goes_first(std::atomic<int>& own, const std::atomic<int>& other) {
  own.store(1, order());
  return other.load(order()) == 0;
}

void mutual_exclusion() {
  together([] { goes_first(x, y) && ++seen[0]; }, [] { goes_first(y, x) && ++seen[0]; });
}

void lost_wake_up() {
  static sem_t signal;
  sem_init(&signal, 0, 0);
  together([] { goes_first(x, y) && sem_wait(&signal); }, [] { goes_first(y, x) || sem_post(&signal); });
}

bool sees_only_first(const std::atomic<int>& first, const std::atomic<int>& second) {
  if (first.load(order()) == 0) return false;
  return second.load(order()) == 0;
}

void independent_reads() {
  together([] { x.store(1, order()); },  //
           [] { y.store(1, order()); },  //
           [] { seen[0] = sees_only_first(x, y); }, [] { seen[1] = sees_only_first(y, x); });
  assert(!seen[0] || !seen[1]);
}

void write_both(std::atomic<int>& first, std::atomic<int>& second) {
  first.store(1, order());
  second.store(2, order());
}

void crossed_writes() {
  together([] { write_both(x, y); }, [] { write_both(y, x); });
  assert(x == 2 || y == 2);
}

/// A relaxed fence does nothing, so this is a place for one.
void fence(std::memory_order strength) {
  if (strength != std::memory_order_relaxed) std::atomic_thread_fence(strength);
}

int read_after_fence(const std::atomic<int>& atomic) { return fence(order()), atomic.load(std::memory_order_relaxed); }

void write_and_fence(std::atomic<int>& atomic, std::memory_order strength) {
  atomic.store(1, std::memory_order_relaxed);
  fence(strength);
}

void half_fenced_message() {
  together([] { write_and_fence(x, std::memory_order_release), y.store(1, std::memory_order_relaxed); },
           [] { assert(y.load(std::memory_order_relaxed) == 0 || read_after_fence(x) == 1); });
}

void half_fenced_exclusion() {
  together([] { write_and_fence(x, std::memory_order_seq_cst), seen[0] = y.load(std::memory_order_relaxed); },
           [] { write_and_fence(y, std::memory_order_relaxed), seen[1] = read_after_fence(x); });
  assert(seen[0] || seen[1]);
}

void sleep_then_read() {
  y.store(1, std::memory_order_relaxed);
  together([] { x.store(1, order()); },  // before the sleep ends
           [] {
             std::this_thread::sleep_for(std::chrono::seconds(1));
             assert(x.load(order()) == 1);  // after the sleep
           });
}

void free_after_read() {
  static int* volatile block = new int(1);
  together(
      [] {
        seen[0] = *block;
        x.store(1, order());
      },
      [] {
        if (x.load(order()) == 1) delete block;
      });
}

void take_order(const char* word) {
  constexpr std::array<std::string_view, 6> names = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  const auto* name = std::ranges::find(names, std::strchr(word, '=') + 1);
  order_by_line.at(std::atoi(word)) = static_cast<std::memory_order>(name - names.begin());
}

}  // namespace

int main(int count, char** words) {
  std::for_each(words + 2, words + count, take_order);
  const std::string_view shape = words[1];
  if (shape == "message") message();
  if (shape == "message_passed_on") message_passed_on();
  if (shape == "message_through_update") message_through_update();
  if (shape == "message_to_failed_swap") message_to_failed_swap();
  if (shape == "message_about_a_read") message_about_a_read();
  if (shape == "mutual_exclusion") mutual_exclusion();
  if (shape == "lost_wake_up") lost_wake_up();
  if (shape == "independent_reads") independent_reads();
  if (shape == "crossed_writes") crossed_writes();
  if (shape == "half_fenced_message") half_fenced_message();
  if (shape == "half_fenced_exclusion") half_fenced_exclusion();
  if (shape == "sleep_then_read") sleep_then_read();
  if (shape == "free_after_read") free_after_read();
}
