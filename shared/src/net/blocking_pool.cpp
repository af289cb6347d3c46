#include "blocking_pool.hpp"

#include <cfenv>
#include <deque>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include <twinrun/backend/thread_event.hpp>
#include <twinrun/platform/cpus.hpp>

namespace twinrun::detail::io {
namespace {

struct BlockingWork {
  void run() noexcept {
    std::fesetround(rounding_mode);
    try {
      if (!abandoned.load()) work();
    } catch (...) {
      failure = std::current_exception();
    }
    WaitQueue served;
    {
      const std::lock_guard held(lock);
      done = true;
      serve_all(waiters, served);
    }
    wake_all(served);
  }

  std::function<void()> work;
  int rounding_mode = std::fegetround();  ///< The caller's, as in seeded mode.
  std::exception_ptr failure;
  sync::Atomic<bool> abandoned = false;
  sync::Lock lock;  ///< Guards the rest.
  bool done = false;
  WaitQueue waiters;
};

/// Starts a thread whenever none is idle. It ends with its run, so between runs there is no thread for a fork to lose.
class BlockingPool {
 public:
  explicit BlockingPool(const CpuSet& cpus) : cpus_(cpus) { idle_.reserve(most_threads); }

  ~BlockingPool() {
    closing_.store(true);
    for (PoolThread& member : threads_) member.wake_up.notify();
    for (PoolThread& member : threads_) member.thread.join();
  }

  void submit(std::shared_ptr<BlockingWork> item) {
    std::unique_lock held(lock_);
    if (idle_.empty() && threads_.size() < most_threads) add_thread();
    queue_.push_back(std::move(item));
    if (idle_.empty()) return;
    PoolThread& member = *idle_.back();
    idle_.pop_back();
    member.listed = false;
    held.unlock();
    member.wake_up.notify();
  }

 private:
  static constexpr std::size_t most_threads = 512;

  struct PoolThread {
    explicit PoolThread(BlockingPool& owner) : pool(owner) {}

    BlockingPool& pool;
    sync::Thread thread;
    ThreadEvent wake_up;
    bool listed = false;  ///< Whether it is in `idle_`.
  };

  void add_thread() {
    PoolThread& member = threads_.emplace_back(*this);
    try {
      member.thread.start(
          [](void* self) { static_cast<PoolThread*>(self)->pool.serve(*static_cast<PoolThread*>(self)); }, &member);
    } catch (...) {
      threads_.pop_back();
      if (threads_.empty()) throw;
    }
  }

  void serve(PoolThread& member) {
    cpus_.confine_thread();
    while (!closing_.load()) {
      if (const std::shared_ptr<BlockingWork> item = next_for(member)) {
        item->run();
      } else {
        member.wake_up.sleep(sync::Instant::max());
      }
    }
  }

  /// A listed thread takes nothing, or `submit` would count on one that is busy.
  std::shared_ptr<BlockingWork> next_for(PoolThread& member) {
    const std::lock_guard held(lock_);
    if (member.listed) return nullptr;
    if (queue_.empty()) {
      member.listed = true;
      idle_.push_back(&member);
      return nullptr;
    }
    std::shared_ptr<BlockingWork> item = std::move(queue_.front());
    queue_.pop_front();
    return item;
  }

  CpuSet cpus_;
  sync::Atomic<bool> closing_ = false;
  sync::Lock lock_;
  std::list<PoolThread> threads_;
  std::vector<PoolThread*> idle_;
  std::deque<std::shared_ptr<BlockingWork>> queue_;
};

}  // namespace

bool run_on_pool(IoCall& call, std::function<void()> work) {
  static constexpr char key = 0;
  const auto item = std::make_shared<BlockingWork>();
  item->work = std::move(work);
  Run& run = *call.task.run;
  run.locals().get<BlockingPool>(&key, [&] { return std::make_shared<BlockingPool>(run.cpus()); }).submit(item);

  if (std::unique_lock held(item->lock); !item->done && !call.wait_outside(item->waiters, held)) {
    item->abandoned.store(true);
    return false;
  }
  // What the work owns, and its exception, end with the caller and not at some later time on the pool.
  item->work = nullptr;
  if (item->failure) std::rethrow_exception(std::exchange(item->failure, nullptr));
  return true;
}

}  // namespace twinrun::detail::io
