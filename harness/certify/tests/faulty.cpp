// The adapter on Boost.Fiber, with the typical fault that the variable FAULT names.
#include <cstdlib>
#include <memory>
#include <string_view>

#include "fiber_backend.hpp"
#include "fiber_pool.hpp"
#include "fiber_stepper.hpp"

namespace twinrun::fibers {
namespace {

bool has(std::string_view fault) {
  const char* chosen = std::getenv("FAULT");
  return chosen != nullptr && chosen == fault;
}

class FaultyBackend final : public FiberBackend {
 public:
  using FiberBackend::FiberBackend;

  void start(Schedulable& task) override {
    if (!has("small_stacks") || task.stack_size <= 1 << 20) return FiberBackend::start(task);
    // It overflows this stack, so it needs no end.
    Schedulable smaller = task;
    smaller.stack_size = 128 << 10;
    FiberPool::of_process().launch(smaller,
                                   [&task](const Stack& stack) { set_current_task(&task), run_task(task, stack); });
    count_in();
  }

  void park(Schedulable& self, Signal signal) override {
    if (!has("shared_exceptions")) return FiberBackend::park(self, meant(signal));
    set_current_task(nullptr);
    mailbox_of(self, signal).await([this] { count_out(); });
    set_current_task(&self);
  }

  void unpark(Schedulable& task, Signal signal) noexcept override {
    if (has("lost_early_wake_up") && !mailbox_of(task, signal).has_sleeper()) return;
    FiberBackend::unpark(task, meant(signal));
  }

  void trigger(Schedulable& task, Signal signal) noexcept override { FiberBackend::trigger(task, meant(signal)); }

  void yield(Schedulable& self, TurnEnd why) override {
    has("budget_ignored") && why == TurnEnd::budget_spent ? self.begin_turn(full_budget)
                                                          : FiberBackend::yield(self, why);
  }

  void arm(Timer& timer) override { has("sleeper_not_told") ? void(timers_.add(timer)) : FiberBackend::arm(timer); }

  void disarm(Timer& timer) noexcept override {
    if (!has("fires_after_disarm")) FiberBackend::disarm(timer);
  }

  void hold() noexcept override {
    if (!has("holds_ignored")) FiberBackend::hold();
  }

  void drop_hold() noexcept override {
    if (!has("holds_ignored")) FiberBackend::drop_hold();
  }

 private:
  static Signal meant(Signal signal) { return has("one_signal_for_both") ? Signal::wake : signal; }
};

class FaultyStepper final : public FiberStepper {
 public:
  void pass(Schedulable& self, Schedulable& next) override {
    if (!has("stale_current_task")) return FiberStepper::pass(self, next);
    pass_turn(self, next);
  }
};

void run_free(RunHandle& run) { FiberPool::of_process().execute(run, *std::make_shared<FaultyBackend>(run)); }

void run_seeded(RunHandle& run) {
  FaultyStepper stepper;
  FiberPool::of_process().execute(run, stepper);
}

}  // namespace
}  // namespace twinrun::fibers

TWINRUN_DEFINE_RUNTIME(.run_free = twinrun::fibers::run_free, .run_seeded = twinrun::fibers::run_seeded);
