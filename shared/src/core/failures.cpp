#include "failures.hpp"

#include <algorithm>
#include <deque>
#include <iterator>
#include <mutex>

namespace twinrun::detail {

struct FailureList::Storage {
  std::mutex mutex;
  std::deque<TaskPanic> failures;
  std::ptrdiff_t first = 0;  ///< The position of the front, which falls as failures are put before it.
};

FailureList::FailureList(TaskPanic only) : storage_(std::make_shared<Storage>()), end_(1) {
  storage_->failures.push_back(std::move(only));
}

FailureList FailureList::joined(std::span<const FailureList> parts) {
  const auto longest = std::ranges::max_element(parts, {}, &FailureList::size);
  if (longest == parts.end() || longest->size() == 0) return {};
  std::vector<TaskPanic> before;
  std::vector<TaskPanic> after;
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    if (part != longest) std::ranges::move(part->to_vector(), std::back_inserter(part < longest ? before : after));
  }
  return longest->extended(before, after);
}

FailureList FailureList::extended(const std::vector<TaskPanic>& before, const std::vector<TaskPanic>& after) const {
  FailureList longer = *this;
  const std::lock_guard held(storage_->mutex);
  if (size() != std::ssize(storage_->failures)) {  // Another list has taken the room beside this one.
    const auto own = storage_->failures.begin() + (begin_ - storage_->first);
    longer.storage_ = std::make_shared<Storage>();
    longer.storage_->failures.assign(own, own + size());
  }
  std::deque<TaskPanic>& failures = longer.storage_->failures;
  failures.insert(failures.begin(), before.begin(), before.end());
  failures.insert(failures.end(), after.begin(), after.end());
  longer.storage_->first = longer.begin_ -= std::ssize(before);
  longer.end_ += std::ssize(after);
  return longer;
}

std::vector<TaskPanic> FailureList::to_vector() const {
  if (!storage_) return {};
  const std::lock_guard held(storage_->mutex);
  const auto own = storage_->failures.begin() + (begin_ - storage_->first);
  return {own, own + size()};
}

}  // namespace twinrun::detail
