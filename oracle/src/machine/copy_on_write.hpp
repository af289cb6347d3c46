#pragma once

#include <cstdint>
#include <utility>

namespace twinrun::oracle {

/// A value whose copies share it until one is edited. The count is not atomic: a search stays on one thread.
template <class T>
class CopyOnWrite {
 public:
  explicit CopyOnWrite(T value = {}) : box_(new Box{std::move(value)}) {}
  CopyOnWrite(const CopyOnWrite& other) : box_(other.box_) { ++box_->sharers; }
  CopyOnWrite(CopyOnWrite&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  CopyOnWrite& operator=(CopyOnWrite other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  ~CopyOnWrite() {
    if (box_ != nullptr && --box_->sharers == 0) destroy();
  }

  const T& operator*() const { return box_->value; }
  const T* operator->() const { return &box_->value; }

  /// The reference is good until this is next copied.
  T& edit() {
    if (box_->sharers > 1) {
      Box* const own = new Box{box_->value};
      --std::exchange(box_, own)->sharers;
    }
    return box_->value;
  }

 private:
  struct Box {
    T value;
    std::uint32_t sharers = 1;
  };

  // Out of line, which keeps the common path small. Inlined, g++ 12 also takes it for a use after free.
  [[gnu::noinline]] void destroy() { delete box_; }

  Box* box_;
};

}  // namespace twinrun::oracle
