// litmus TEXT [EARLIER_ACCESSES]: runs one litmus program once, and prints its outcome. This is what twinrun searches.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "../litmus/interpreter.hpp"

namespace {

void make_accesses(int count) {
  static std::atomic<int> other;
  for (; count > 0; --count) other.store(count, std::memory_order_relaxed);
}

}  // namespace

int main(int count, char** words) {
  // The model is exact for only so many accesses. Those that come before the first thread must not count.
  make_accesses(70);
  if (count > 2) std::thread(make_accesses, std::atoi(words[2])).join();

  using namespace twinrun::litmus;
  const Litmus litmus = twinrun::oracle::parse_litmus(words[1]);
  Interpreter interpreter(litmus);
  std::array<std::thread, Litmus::max_threads> threads;
  for (std::size_t at = 0; at < litmus.threads.size(); ++at) {
    threads[at] = std::thread([&interpreter, at] { interpreter.run_thread(at); });
  }
  for (std::size_t at = 0; at < litmus.threads.size(); ++at) threads[at].join();
  std::puts(interpreter.outcome().c_str());
}
