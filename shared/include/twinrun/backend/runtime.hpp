// How a run is handed to a runtime.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <twinrun/backend/backend.hpp>
#include <twinrun/platform/stacks.hpp>

namespace twinrun::detail {

struct RuntimeSettings {
  unsigned workers = 1;
  unsigned domains = 1;
  StackSettings stacks{};
  /// Seeded mode. Set: move tasks among `workers` threads as this seed says. The trace must not depend on it.
  std::optional<std::uint64_t> migration_seed{};
  /// Seeded mode: keep the run's threads on one CPU, where handing over is ten times quicker.
  bool pinned = true;
};

/// A run, as its runtime sees it.
class RunHandle {
 public:
  virtual RuntimeSettings runtime_settings() const = 0;

  // A runtime calls one of these, once. It returns when the run has ended.
  virtual void execute(Backend& backend) = 0;
  virtual void execute(Stepper& stepper) = 0;

  /// A Backend calls this when no task can move, no timer is armed and no hold is left. It lets some task move again.
  virtual void stuck() = 0;

 protected:
  ~RunHandle() = default;
};

/// A row of the table of runtimes. Each function makes the runtime's Backend or Stepper, and gives it to `execute`.
struct RuntimeEntry {
  std::string_view name;
  void (*run_free)(RunHandle&);
  void (*run_seeded)(RunHandle&);
};

}  // namespace twinrun::detail
