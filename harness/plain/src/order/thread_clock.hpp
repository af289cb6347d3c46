#pragma once

#include <vector>

#include "vector_clock.hpp"

namespace twinrun::plain {

/// Gives out epochs, and knows whose each is.
class Epochs {
 public:
  /// Returns true if the numbers have started again, so that whatever holds old ones must forget them.
  [[nodiscard]] bool begin_run() {
    first_ += owners_.size();
    owners_.clear();
    if (first_ < Epoch{1} << 31) return false;
    first_ = 1;
    return true;
  }

  Epoch next(TaskIndex owner) {
    owners_.push_back(owner);
    return first_ + owners_.size() - 1;
  }
  bool is_of_this_run(Epoch epoch) const { return epoch >= first_; }
  TaskIndex owner_of(Epoch epoch) const { return owners_[epoch - first_]; }

 private:
  Epoch first_ = 1;
  std::vector<TaskIndex> owners_;
};

/// What happens before a thread's present point.
struct ThreadClock {
  ThreadClock(TaskIndex own, Epochs& source) : thread(own), epochs(source) { begin_epoch(); }

  void acquire(const VectorClock& from) { known.join(from); }
  void release(VectorClock& into) {
    into.join(known);
    begin_epoch();
  }
  void begin_epoch() { known.set(thread, epoch = epochs.next(thread)); }

  const TaskIndex thread;
  Epochs& epochs;
  Epoch epoch = 0;
  VectorClock known;
  VectorClock at_release_fence;   ///< What its relaxed stores release.
  VectorClock for_acquire_fence;  ///< What its relaxed loads would have acquired.
};

}  // namespace twinrun::plain
