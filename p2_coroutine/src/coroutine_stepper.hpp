#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <twinrun/backend.hpp>
#include <twinrun/backend/handoff.hpp>
#include <twinrun/backend/random.hpp>
#include <twinrun/platform/cpus.hpp>

#include "strand.hpp"

namespace twinrun::p2 {

/// Seeded mode: each task is a real coroutine. With a migration seed, the thread that resumes them changes now and
/// then, so that stacks really move.
class CoroutineStepper final : public Stepper {
 public:
  explicit CoroutineStepper(const RuntimeSettings& settings);

  void create(Schedulable& task) override;
  void run(Schedulable& first) override;
  void pass(Schedulable& self, Schedulable& next) override;

 private:
  struct Carrier {
    CoroutineStepper* stepper;
    Handoff handoff{};
    sync::Thread thread{};
  };

  void stay();
  void carry(Carrier& self);
  void give_turn(const Host& host);
  /// Gives `self` if the next turn is to stay on this thread.
  Carrier& pick_carrier(Carrier& self);

  const RuntimeSettings settings_;
  Stacks stacks_;
  std::vector<Ticket> tickets_;  ///< By task.
  Schedulable* next_ = nullptr;
  std::optional<Host> sole_host_;  ///< Without migration, tasks pass the turn straight to each other.
  Random migration_;
  Carrier caller_{this};
  std::vector<std::unique_ptr<Carrier>> helpers_;
  std::optional<OneCpu> pinned_;
};

}  // namespace twinrun::p2
