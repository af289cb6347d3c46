#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <twinrun/backend/random.hpp>
#include <twinrun/seeded/strategy.hpp>

namespace twinrun::strategies {

/// A weight for each task, to draw one by. It keeps the sums of blocks of tasks, so that a draw skips most of them.
class TaskWeights {
 public:
  void clear() {
    weights_.clear();
    blocks_.clear();
    total_ = 0;
  }
  void push_back(std::uint64_t weight) {
    if (weights_.size() % block_length == 0) blocks_.push_back(0);
    weights_.push_back(weight);
    blocks_.back() += weight;
    total_ += weight;
  }
  /// Not below 0.
  void reduce(detail::TaskIndex task, std::uint64_t amount) {
    amount = std::min(amount, weights_[task]);
    weights_[task] -= amount;
    blocks_[task / block_length] -= amount;
    total_ -= amount;
  }

  std::size_t size() const { return weights_.size(); }
  std::uint64_t operator[](detail::TaskIndex task) const { return weights_[task]; }

  /// `no_index` if all weights are 0.
  detail::TaskIndex draw(detail::Random& random) const {
    if (total_ == 0) return detail::no_index;
    std::uint64_t left = random.below(total_);
    detail::TaskIndex task = 0;
    for (; left >= blocks_[task / block_length]; task += block_length) left -= blocks_[task / block_length];
    for (; left >= weights_[task]; ++task) left -= weights_[task];
    return task;
  }

 private:
  static constexpr detail::TaskIndex block_length = 32;

  std::vector<std::uint64_t> weights_;
  std::vector<std::uint64_t> blocks_;
  std::uint64_t total_ = 0;
};

}  // namespace twinrun::strategies
