// Two threads call a C library. With any argument they take a lock for it.
#include <atomic>
#include <mutex>
#include <thread>

extern "C" void hit();

int main(int count, char** /*words*/) {
  std::mutex mutex;
  const auto work = [&] {
    std::unique_lock held(mutex, std::defer_lock);
    if (count > 1) held.lock();
    hit();
  };
  std::thread other(work);
  work();
  other.join();
  // A compiler warns of a fence in code for ThreadSanitizer, unless it is told not to.
  std::atomic_thread_fence(std::memory_order_seq_cst);
}
