// The faults that the tests plant in the detector and the model, one at a time, to show that their checks can fail.
#pragma once

#include <cstdint>

namespace twinrun::plain {

enum class ModelFault : std::uint8_t {
  none,
  // The race detector.
  reads_are_forgotten,
  one_reader_is_kept,
  bytes_are_not_told_apart,
  free_is_no_write,
  // The memory model.
  relaxed_load_acquires,
  update_ends_release_sequence,
  acquire_fence_does_nothing,
  reads_are_not_coherent,
  stores_always_come_last,
  updates_are_not_atomic,
  sequential_order_is_not_checked,
  sequential_order_is_that_of_execution,
};

#ifdef TWINRUN_MODEL_FAULTS
/// Only the tests' build defines this.
extern ModelFault planted_model_fault;
inline bool planted(ModelFault fault) { return fault == planted_model_fault; }
#else
constexpr bool planted(ModelFault /*fault*/) { return false; }
#endif

}  // namespace twinrun::plain
