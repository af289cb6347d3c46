#include <twinrun/p2/runtime.hpp>

#include "coroutine_stepper.hpp"
#include "scheduler.hpp"

namespace twinrun::p2 {

Ending execute(const Settings& settings, FunctionRef<void()> body) {
  Run run(settings);
  if (settings.seeded.strategy) {
    CoroutineStepper stepper(settings);
    return run.execute(stepper, body);
  }
  Scheduler scheduler(run);
  return run.execute(scheduler, body);
}

}  // namespace twinrun::p2
