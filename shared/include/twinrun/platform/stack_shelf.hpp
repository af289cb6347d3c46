// Setting a waiting task's stack aside. A C++ stack points into itself, so it cannot move. But the bytes in use can be
// copied and its pages given back, while it keeps its addresses. From before the copy is made until it is all back,
// a write there ends the process with a report, and a read either does too or gives the right value.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include <twinrun/platform/stacks.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

struct Schedulable;

/// Its packed bytes follow it in the same allocation.
struct StackCopy {
  /// Whose continuation it is.
  struct Label {
    std::uint32_t owner;
    std::uint32_t version;
    bool operator==(const Label&) const = default;
  };

  static void operator delete(void* block) { ::operator delete(block); }

  Slab* slab;
  std::uint32_t index;  ///< Of the stack in its slab.
  std::uint32_t depth;  ///< From the top of the stack to the first byte.
  std::uint32_t words;
  Label label;
};

/// Any threads may use it, each for another stack.
class StackShelf {
 public:
  /// Throws std::system_error if this system cannot fill a page before it lets the process read it.
  StackShelf();
  ~StackShelf();
  StackShelf(const StackShelf&) = delete;
  StackShelf& operator=(const StackShelf&) = delete;

  /// `used` is all of `stack` that matters. Gives null, and changes nothing, if the system refuses.
  std::unique_ptr<StackCopy> set_aside(Stack stack, std::span<std::byte> used, StackCopy::Label label,
                                       const Schedulable& task) noexcept;
  void bring_back(const StackCopy& copy) const noexcept;

 private:
  std::unique_ptr<StackCopy> copy_of(const Stack& stack, std::span<std::byte> used, StackCopy::Label label);
  std::span<const std::uint64_t> pattern_for(std::size_t words) const;
  bool write(std::byte* closed, std::span<const std::byte> bytes) const noexcept;

  int own_memory_ = -1;
  mutable sync::Lock lock_;
  /// The first stack of each small size. See packed_bytes.hpp.
  std::unordered_map<std::size_t, std::vector<std::uint64_t>> patterns_;
};

}  // namespace twinrun::detail
