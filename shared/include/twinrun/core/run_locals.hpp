#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace twinrun::detail {

/// What a run makes at first use and keeps to its end, each thing under the address of whatever it belongs to. They are
/// destroyed latest first, outside any task.
class RunLocals {
 public:
  ~RunLocals() {
    while (!entries_.empty()) take(entries_.back().first);
  }

  /// `make` gives a std::shared_ptr<T>, and must not wait.
  template <class T, class F>
  T& get(const void* key, F make) {
    const std::lock_guard held(mutex_);
    auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end()) found = entries_.emplace(found, key, make());
    return *static_cast<T*>(found->second.get());
  }

  /// Null if there is no such thing.
  std::shared_ptr<void> take(const void* key) {
    const std::lock_guard held(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end()) return nullptr;
    auto taken = std::move(found->second);
    entries_.erase(found);
    return taken;
  }

 private:
  using Entry = std::pair<const void*, std::shared_ptr<void>>;

  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace twinrun::detail
