#include <memory>

#include "fiber_backend.hpp"
#include "fiber_pool.hpp"
#include "fiber_stepper.hpp"

namespace twinrun::fibers {
namespace {

void run_free(RunHandle& run) { FiberPool::of_process().execute(run, *std::make_shared<FiberBackend>(run)); }

void run_seeded(RunHandle& run) {
  FiberStepper stepper;
  FiberPool::of_process().execute(run, stepper);
}

}  // namespace
}  // namespace twinrun::fibers

// Boost's scheduler cannot keep a fiber to some of its threads, so there are no domains.
TWINRUN_DEFINE_RUNTIME(.run_free = twinrun::fibers::run_free, .run_seeded = twinrun::fibers::run_seeded,
                       .offers_sockets = true);
