#include <twinrun/p2/runtime.hpp>

#include "coroutine_stepper.hpp"
#include "scheduler.hpp"

namespace twinrun::p2 {

void run_free(RunHandle& run) {
  Scheduler scheduler(run);
  run.execute(scheduler);
}

void run_seeded(RunHandle& run) {
  CoroutineStepper stepper(run.runtime_settings());
  run.execute(stepper);
}

}  // namespace twinrun::p2
