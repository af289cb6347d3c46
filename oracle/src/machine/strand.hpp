#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "copy_on_write.hpp"
#include "value.hpp"

namespace twinrun::oracle {

struct Frame {
  std::uint32_t pc = 0;
  std::vector<Value> slots;
  std::uint32_t owner = no_index;
  std::uint32_t version = 0;
};

/// A task's call stack. A snapshot shares its frames, and a write copies only the frame written.
///
/// Each frame carries its owner and a version that every restore raises, and the strand keeps the version that it left
/// there. So a frame that another task or another snapshot has run is caught before it is used.
class Strand {
 public:
  struct Entry {
    CopyOnWrite<Frame> frame;
    std::uint32_t version = 0;
  };

  void push(std::uint32_t owner, Frame frame) {
    frame.owner = owner;
    frame.version = 0;
    entries_.push_back({CopyOnWrite(std::move(frame))});
  }

  void pop() { entries_.pop_back(); }

  /// The innermost frame, to be run by `owner`.
  Frame& restore(std::uint32_t owner) {
    Entry& top = entries_.back();
    if (top.frame->owner != owner) throw std::logic_error("oracle: a strand was restored by another task");
    if (top.frame->version != top.version) throw std::logic_error("oracle: a strand was restored at a stale version");
    Frame& frame = top.frame.edit();
    frame.version = ++top.version;
    return frame;
  }

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] const Frame& top() const { return *entries_.back().frame; }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace twinrun::oracle
