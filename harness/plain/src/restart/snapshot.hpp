#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "heap.hpp"

namespace twinrun::plain {

/// The static variables of the program and of its libraries, and its heap, as they are before its constructors run.
/// Putting them back is a hundred times quicker than a new process.
class Snapshot {
 public:
  explicit Snapshot(Heap& heap);
  void restore() const;

 private:
  struct Copy {
    std::byte* from;
    std::vector<std::byte> bytes;
  };
  void keep(std::span<std::byte> memory) { copies_.push_back({memory.data(), {memory.begin(), memory.end()}}); }

  Heap& heap_;
  Heap initial_heap_;
  std::vector<Copy> copies_;
};

}  // namespace twinrun::plain
