// Plain C++, which is built once with `twinrun c++` and once with ThreadSanitizer: bench_plain WORKLOAD SIZE.
// It fails if its result is wrong.
#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

/// Calls `work` with each number below `count`, on a thread of its own.
void on_threads(std::size_t count, const auto& work) {
  std::vector<std::thread> threads;
  for (std::size_t index = 0; index < count; ++index) threads.emplace_back(work, index);
  for (std::thread& thread : threads) thread.join();
}

/// Three threads take about 20 steps.
bool pass_a_flag() {
  std::mutex mutex;
  int locked = 0;
  std::atomic<int> count = 0;
  on_threads(3, [&](std::size_t) {
    const int seen = count.load(std::memory_order_relaxed);
    count.fetch_add(seen < 3 ? 1 : 0, std::memory_order_acq_rel);
    const std::scoped_lock lock(mutex);
    ++locked;
  });
  return locked == 3 && count == 3;
}

/// Each thread goes over its own words again and again, and takes a shared lock after each thousand.
bool sweep(std::size_t threads, std::size_t words_each, std::size_t passes) {
  std::mutex mutex;
  std::uint64_t total = 0;
  on_threads(threads, [&](std::size_t) {
    std::vector<std::uint64_t> words(words_each);
    for (std::size_t pass = 0; pass < passes; ++pass) {
      for (std::size_t start = 0; start < words_each; start += 1000) {
        std::uint64_t sum = 0;
        for (std::size_t at = start; at < start + 1000; ++at) sum += ++words[at] - pass;
        const std::scoped_lock lock(mutex);
        total += sum;
      }
    }
  });
  return total == threads * words_each * passes;
}

}  // namespace

int main(int /*count*/, char** words) {
  const std::string_view workload = words[1];
  const std::size_t size = std::stoul(words[2]);
  if (workload == "plain-short") return pass_a_flag() ? 0 : 1;
  if (workload == "plain-long") return sweep(4, 1'000'000, size) ? 0 : 1;
  if (workload == "plain-threads") return sweep(size, 10'000, 4000 / size) ? 0 : 1;
  if (workload == "plain-accesses") return sweep(4, 10'000, size) ? 0 : 1;
  if (workload == "plain-heap") return sweep(4, size, 10'000'000 / size) ? 0 : 1;
  return 2;
}
