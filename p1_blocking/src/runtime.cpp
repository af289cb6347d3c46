#include <optional>

#include <twinrun/p1/runtime.hpp>
#include <twinrun/platform/cpus.hpp>

#include "thread_backend.hpp"
#include "thread_stepper.hpp"

namespace twinrun::p1 {

void run_free(RunHandle& run) {
  ThreadBackend backend(run);
  run.execute(backend);
}

void run_seeded(RunHandle& run) {
  const RuntimeSettings settings = run.runtime_settings();
  std::optional<OneCpu> pinned;
  if (settings.pinned) pinned.emplace();
  ThreadStepper stepper(settings);
  run.execute(stepper);
}

}  // namespace twinrun::p1
