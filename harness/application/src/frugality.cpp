#include "frugality.hpp"

#include <malloc.h>

#include <cstdint>
#include <memory>
#include <utility>

namespace twinrun::application {
namespace {

constexpr std::uint64_t steps_of_a_long_run = 100'000;
constexpr int large_block_bytes = 4 << 20;

}  // namespace

checks::Hooks returning_memory(checks::Hooks hooks) {
  // Left to itself, glibc comes to keep up to 64 MiB in each thread's arena, which `malloc_trim` does not reach.
  mallopt(M_MMAP_THRESHOLD, large_block_bytes);
  mallopt(M_TRIM_THRESHOLD, 2 * large_block_bytes);
  // The oracle's search comes before the first run.
  const auto much_was_freed = std::make_shared<bool>(true);
  hooks.before_execution = [=, before = std::move(hooks.before_execution)](const checks::CurrentRun& run) {
    before(run);
    if (*much_was_freed) malloc_trim(0);
  };
  hooks.after_execution = [=](const checks::CurrentRun& /*run*/, const trace::Execution& execution) {
    *much_was_freed = execution.steps >= steps_of_a_long_run;
  };
  return hooks;
}

}  // namespace twinrun::application
