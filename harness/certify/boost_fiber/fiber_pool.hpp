#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <twinrun/backend.hpp>

namespace twinrun::fibers {

using namespace backend;

/// The threads on which Boost's work-stealing scheduler runs the fibers. That scheduler keeps its workers in static
/// variables, can be set up only once, and needs at least two. So all runs share one pool, with a thread for each CPU.
class FiberPool {
 public:
  static FiberPool& of_process();
  FiberPool(const FiberPool&) = delete;
  FiberPool& operator=(const FiberPool&) = delete;

  /// Has `run.execute(runtime)` served by the pool.
  template <class Runtime>
  void execute(RunHandle& run, Runtime& runtime) {
    change([this] { ++runs_; });
    const std::shared_ptr<void> at_end(nullptr, [this](void*) { change([this] { --runs_; }); });
    run.execute(runtime);
  }

  /// Starts a fiber on which the task has the stack that it asks for. Throws std::system_error if there is none.
  void launch(const Schedulable& task, std::function<void(const Stack&)> life);

 private:
  FiberPool();
  ~FiberPool();
  void work(unsigned threads);
  /// Returns false when the pool closes.
  bool await_run();
  void launch_waiting();
  void change(FunctionRef<void()> what);

  // Not those of Boost.Fiber, which cannot be used once the main thread has begun to exit.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::function<void()>> launches_;  ///< From threads that are not the pool's.
  unsigned runs_ = 0;
  bool is_closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace twinrun::fibers
