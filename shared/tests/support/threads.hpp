#pragma once

#include <unistd.h>

#include <cstddef>
#include <set>

#include "every_runtime.hpp"

namespace twinrun::test {

inline std::size_t threads_of_ten_living_tasks(const Config& config) {
  return run(config, [] {
    Mutex<std::set<pid_t>> threads;
    Semaphore arrived(0);
    scope([&](Scope& tasks) {
      for (int i = 0; i < 10; ++i) {
        tasks.spawn([&] {
          (*threads.lock())->insert(gettid());
          arrived.release();
          std::ignore = wait_for_cancellation();
        });
      }
      std::ignore = arrived.acquire(10);
      tasks.cancel();
    });
    return (*threads.lock())->size();
  });
}

}  // namespace twinrun::test
