#pragma once

#include <boost/fiber/context.hpp>

#include <utility>

#include <twinrun/backend.hpp>

namespace twinrun::fibers {

using namespace backend;

/// Where one fiber waits for one kind of signal. Boost's mutexes and condition variables will not do, since they may
/// switch the sender out while it holds a spin lock.
class Mailbox {
 public:
  /// Calls `before_sleep` if it has to wait.
  void await(FunctionRef<void()> before_sleep) {
    boost::fibers::detail::spinlock_lock held(lock_);
    if (std::exchange(has_signal_, false)) return;
    sleeper_ = boost::fibers::context::active();
    before_sleep();
    sleeper_->suspend(held);  // It unlocks once the fiber is switched out.
  }

  /// Calls `before_wake` if the fiber waits. From any thread.
  void send(FunctionRef<void()> before_wake) {
    boost::fibers::detail::spinlock_lock held(lock_);
    boost::fibers::context* sleeper = std::exchange(sleeper_, nullptr);
    has_signal_ = sleeper == nullptr;
    held.unlock();
    if (sleeper == nullptr) return;
    before_wake();
    boost::fibers::context::active()->schedule(sleeper);
  }

  [[nodiscard]] bool has_sleeper() {
    const boost::fibers::detail::spinlock_lock held(lock_);
    return sleeper_ != nullptr;
  }

 private:
  boost::fibers::detail::spinlock lock_;
  boost::fibers::context* sleeper_ = nullptr;
  bool has_signal_ = false;
};

}  // namespace twinrun::fibers
