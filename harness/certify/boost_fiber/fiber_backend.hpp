#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "mailbox.hpp"

namespace twinrun::fibers {

/// Free mode. Each task is a fiber. The thread that called `run` supervises: it fires the timers, watches the
/// descriptors, passes on what signal handlers send and notices a deadlock. Each fiber shares the ownership of this
/// object, since its last act is to notify that thread.
class FiberBackend : public Backend, public std::enable_shared_from_this<FiberBackend> {
 public:
  explicit FiberBackend(RunHandle& run) : run_(run) {}

  void run(Schedulable& first) override;
  void start(Schedulable& task) override;
  void park(Schedulable& self, Signal signal) override;
  void unpark(Schedulable& task, Signal signal) noexcept override { wake(mailbox_of(task, signal)); }
  void trigger(Schedulable& task, Signal signal) noexcept override;
  void yield(Schedulable& self, TurnEnd why) override;
  void arm(Timer& timer) override;
  void disarm(Timer& timer) noexcept override { timers_.remove(timer); }
  void hold() noexcept override { count_in(); }
  void drop_hold() noexcept override { count_out(); }
  Poller& poller() override;

 protected:
  static Mailbox& mailbox_of(const Schedulable& task, Signal signal);
  void count_in() noexcept { ++active_; }
  void count_out() noexcept;

  TimerQueue timers_;

 private:
  /// A task's carrier. The supervisor frees it, since a signal may still be on its way when the task ends.
  struct Carrier {
    std::array<Mailbox, 2> mailboxes;
    std::atomic<unsigned> news =
        0;  ///< A bit for each signal, and one for the task's end. While any is set, it is listed.
    Carrier* next = nullptr;
  };

  void wake(Mailbox& mailbox) noexcept;
  void tell_supervisor(Carrier& carrier, unsigned news) noexcept;
  void read_news();

  RunHandle& run_;
  LazyPoller poller_;
  ThreadEvent supervisor_;
  std::atomic<Carrier*> with_news_ = nullptr;
  std::atomic<std::size_t> living_ = 0;
  /// The tasks that are not parked, plus the holds. A waker counts a task in before it lets it go.
  std::atomic<std::size_t> active_ = 0;
};

}  // namespace twinrun::fibers
