#pragma once

#include <deque>
#include <latch>
#include <memory>

#include "fiber_pool.hpp"
#include "mailbox.hpp"

namespace twinrun::fibers {

/// Seeded mode. Each fiber waits in a mailbox for its turn, and goes on with whichever thread gets it.
class FiberStepper : public Stepper {
 public:
  void create(Schedulable& task) override {
    Mailbox& turn = shared_->turns.emplace_back();
    task.carrier = &turn;
    FiberPool::of_process().launch(task, [shared = shared_, &task, &turn](const Stack& stack) {
      turn.await([] {});
      set_current_task(&task);
      const Schedulable* next = run_seeded_task(task, stack);
      next != nullptr ? give_turn(*next) : shared->has_ended.count_down();
    });
  }

  void run(Schedulable& first) override {
    give_turn(first);
    shared_->has_ended.wait();
  }

  void pass(Schedulable& self, Schedulable& next) override {
    const SwitchedOut switched_out;
    pass_turn(self, next);
  }

 protected:
  static void pass_turn(const Schedulable& self, const Schedulable& next) {
    give_turn(next);
    static_cast<Mailbox*>(self.carrier)->await([] {});
  }

 private:
  /// The fibers own it too, since the run may end while one is still giving the turn away.
  struct Shared {
    std::deque<Mailbox> turns;
    std::latch has_ended{1};
  };

  static void give_turn(const Schedulable& task) {
    static_cast<Mailbox*>(task.carrier)->send([] {});
  }

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace twinrun::fibers
