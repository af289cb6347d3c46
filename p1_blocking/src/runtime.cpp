#include <optional>

#include <twinrun/p1/runtime.hpp>
#include <twinrun/platform/cpus.hpp>

#include "thread_backend.hpp"
#include "thread_stepper.hpp"

namespace twinrun::p1 {

Ending execute(const Settings& settings, FunctionRef<void()> body) {
  Run run(settings);
  if (!settings.seeded.strategy) {
    ThreadBackend backend(run);
    return run.execute(backend, body);
  }
  std::optional<OneCpu> pinned;
  if (settings.seeded.pinned) pinned.emplace();
  ThreadStepper stepper(settings);
  return run.execute(stepper, body);
}

}  // namespace twinrun::p1
