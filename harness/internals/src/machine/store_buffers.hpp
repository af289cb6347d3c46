#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <vector>

#include <twinrun/platform/sync.hpp>

#include "strategy.hpp"

namespace twinrun::internals {

/// The stores that only their own threads can see yet. As on x86, each thread's stores reach memory in order, but its
/// later loads may overtake them.
class StoreBuffers {
 public:
  bool empty() const { return waiting_.empty(); }

  void add(ThreadId thread, const Store& store, std::uint64_t due_step) {
    waiting_.push_back({thread, store, due_step});
  }

  const Store* latest(ThreadId thread, const void* atomic) const {
    for (const auto& each : std::views::reverse(waiting_)) {
      if (each.thread == thread && each.store.atomic == atomic) return &each.store;
    }
    return nullptr;
  }

  void drain(ThreadId thread) {
    for (const Waiting& each : waiting_) {
      if (each.thread == thread) each.store.commit(each.store);
    }
    std::erase_if(waiting_, [&](const Waiting& each) { return each.thread == thread; });
  }

  void commit_due(std::uint64_t step) {
    for (; !empty() && waiting_.front().due_step <= step; waiting_.erase(waiting_.begin())) {
      waiting_.front().store.commit(waiting_.front().store);
    }
  }

  void forget(const void* atomic) {
    std::erase_if(waiting_, [&](const Waiting& each) { return each.store.atomic == atomic; });
  }

 private:
  struct Waiting {
    ThreadId thread;
    Store store;
    std::uint64_t due_step;
  };

  std::vector<Waiting> waiting_;  ///< Oldest first.
};

}  // namespace twinrun::internals
