#pragma once

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <cstdint>

#include <twinrun/seeded/strategy.hpp>

namespace twinrun::plain {

using detail::TaskIndex;

/// A stretch of one thread's work between two of its releases. Epochs are numbered across all threads and runs, so the
/// number alone says whose it is, and whether it belongs to an earlier run.
using Epoch = std::uint32_t;

/// For each thread, its latest epoch that happens before some point.
class VectorClock {
 public:
  bool knows(TaskIndex thread, Epoch epoch) const { return thread < epochs_.size() && epochs_[thread] >= epoch; }

  void set(TaskIndex thread, Epoch epoch) {
    if (thread >= epochs_.size()) epochs_.resize(thread + 1);
    epochs_[thread] = epoch;
  }

  void join(const VectorClock& other) {
    if (epochs_.size() < other.epochs_.size()) epochs_.resize(other.epochs_.size());
    std::ranges::transform(other.epochs_, epochs_, epochs_.begin(), std::ranges::max);
    fences = std::max(fences, other.fences);
  }

  /// The number, from 1, of the latest sequentially consistent fence that happens before that point.
  std::uint32_t fences = 0;

 private:
  boost::container::small_vector<Epoch, 8> epochs_;
};

}  // namespace twinrun::plain
