#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <twinrun/backend/baton.hpp>
#include <twinrun/seeded/controller.hpp>
#include <twinrun/platform/cpus.hpp>

#include "strand.hpp"

namespace twinrun::p2 {

/// Seeded mode: each task is a real coroutine. With a migration seed, the thread that resumes them changes now and
/// then, so that stacks really move.
class CoroutineStepper final : public Stepper {
 public:
  explicit CoroutineStepper(const Settings& settings);

  void create(TaskRecord& task) override;
  void run(TaskRecord& first) override;
  void pass(TaskRecord& self, TaskRecord& next) override;

 private:
  struct Carrier {
    CoroutineStepper* stepper;
    Baton baton{};
    sync::Thread thread{};
  };

  void stay();
  void carry(Carrier& self);
  void give_turn(const Host& host);
  /// Gives `self` if the next turn is to stay on this thread.
  Carrier& pick_carrier(Carrier& self);

  const Settings& settings_;
  Stacks stacks_;
  std::vector<Ticket> tickets_;  ///< By task.
  TaskRecord* next_ = nullptr;
  std::optional<Host> sole_host_;  ///< Without migration, tasks pass the turn straight to each other.
  Random migration_;
  Carrier caller_{this};
  std::vector<std::unique_ptr<Carrier>> helpers_;
  std::optional<OneCpu> pinned_;
};

}  // namespace twinrun::p2
