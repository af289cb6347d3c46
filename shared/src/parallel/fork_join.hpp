#pragma once

#include <cfenv>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/platform/cpus.hpp>

namespace twinrun::detail {

/// The pieces of one call. It lives on the caller's stack, and the pool's lock guards what changes.
struct Batch {
  Batch(std::size_t pieces, FunctionRef<void(std::size_t)> each) : work(each), unfinished(pieces) {
    std::fegetenv(&floating_point);
  }

  FunctionRef<void(std::size_t)> work;
  std::fenv_t floating_point{};  ///< The caller's rounding mode holds for every piece.
  FunctionRef<void()> finished{};
  std::size_t unfinished;
  std::size_t failed_piece = SIZE_MAX;  ///< The earliest so far. Later ones need not run.
  std::exception_ptr failure;
};

/// Each thread halves its stretch of pieces until one is left, and keeps the halves that it put off in a deque. An idle
/// thread steals the oldest, which is the largest. A batch has few pieces, so one lock serves all the deques.
class ForkJoinPool {
 public:
  /// Throws std::system_error if not even one thread can start.
  ForkJoinPool(unsigned threads, const CpuSet& cpus);
  ~ForkJoinPool();

  /// From outside the pool. `batch.finished` is the pool's last use of the batch.
  void submit(Batch& batch);
  /// On a thread of some pool: does the batch with the others' help, and returns true. Elsewhere it returns false.
  static bool run_nested(Batch& batch);

 private:
  struct Stretch {
    Batch* batch;
    std::size_t first;
    std::size_t last;
  };
  using Held = std::unique_lock<std::mutex>;

  void serve(std::size_t self);
  /// With `only`, a stretch of that batch.
  std::optional<Stretch> find_work(std::size_t self, const Batch* only);
  void work_on(std::size_t self, Stretch stretch, Held& held);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::vector<Stretch>> deques_;  ///< One for each thread, and the last for submissions.
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace twinrun::detail
