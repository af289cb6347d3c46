#include "blocking_pool.hpp"

#include <cfenv>
#include <deque>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include <twinrun/backend/bell.hpp>
#include <twinrun/platform/cpus.hpp>

namespace twinrun::detail::io {
namespace {

struct Errand {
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
    for (Hand& hand : hands_) hand.bell.ring();
    for (Hand& hand : hands_) hand.thread.join();
  }

  void submit(std::shared_ptr<Errand> errand) {
    std::unique_lock held(lock_);
    if (idle_.empty() && hands_.size() < most_threads) hire();
    errands_.push_back(std::move(errand));
    if (idle_.empty()) return;
    Hand& hand = *idle_.back();
    idle_.pop_back();
    hand.listed = false;
    held.unlock();
    hand.bell.ring();
  }

 private:
  static constexpr std::size_t most_threads = 512;

  struct Hand {
    explicit Hand(BlockingPool& employer) : pool(employer) {}

    BlockingPool& pool;
    sync::Thread thread;
    Bell bell;
    bool listed = false;  ///< Whether it is in `idle_`.
  };

  void hire() {
    Hand& hand = hands_.emplace_back(*this);
    try {
      hand.thread.start([](void* self) { static_cast<Hand*>(self)->pool.serve(*static_cast<Hand*>(self)); }, &hand);
    } catch (...) {
      hands_.pop_back();
      if (hands_.empty()) throw;
    }
  }

  void serve(Hand& hand) {
    cpus_.confine_thread();
    while (!closing_.load()) {
      if (const std::shared_ptr<Errand> errand = next_for(hand)) {
        errand->run();
      } else {
        hand.bell.sleep(sync::Instant::max());
      }
    }
  }

  /// A listed hand takes nothing, or `submit` would count on one that is busy.
  std::shared_ptr<Errand> next_for(Hand& hand) {
    const std::lock_guard held(lock_);
    if (hand.listed) return nullptr;
    if (errands_.empty()) {
      hand.listed = true;
      idle_.push_back(&hand);
      return nullptr;
    }
    std::shared_ptr<Errand> errand = std::move(errands_.front());
    errands_.pop_front();
    return errand;
  }

  CpuSet cpus_;
  sync::Atomic<bool> closing_ = false;
  sync::Lock lock_;
  std::list<Hand> hands_;
  std::vector<Hand*> idle_;
  std::deque<std::shared_ptr<Errand>> errands_;
};

}  // namespace

bool run_on_pool(IoCall& call, std::function<void()> work) {
  static constexpr char key = 0;
  const auto errand = std::make_shared<Errand>();
  errand->work = std::move(work);
  Run& run = *call.task.run;
  run.locals().get<BlockingPool>(&key, [&] { return std::make_shared<BlockingPool>(run.cpus()); }).submit(errand);

  if (std::unique_lock held(errand->lock); !errand->done && !call.wait_outside(errand->waiters, held)) {
    errand->abandoned.store(true);
    return false;
  }
  // What the work owns, and its exception, end with the caller and not at some later time on the pool.
  errand->work = nullptr;
  if (errand->failure) std::rethrow_exception(std::exchange(errand->failure, nullptr));
  return true;
}

}  // namespace twinrun::detail::io
