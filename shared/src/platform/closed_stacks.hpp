// Stacks that nobody may touch, because their tasks wait with compact stacks. The handler of faults asks here.
#pragma once

#include <atomic>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/list.hpp>

namespace twinrun::detail {

struct Schedulable;

/// While this lives, a fault in `memory`, which is `count` equal parts, is a touch of a closed stack.
class ClosedStacks : public Link<ClosedStacks> {
 public:
  ClosedStacks(std::span<std::byte> memory, std::size_t count);
  ~ClosedStacks();
  ClosedStacks(const ClosedStacks&) = delete;
  ClosedStacks& operator=(const ClosedStacks&) = delete;

  const Schedulable* owner(std::size_t part) const { return owners_[part].load(); }
  void set_owner(std::size_t part, const Schedulable* task) { owners_[part].store(task); }

  /// For the handler. Empty if no such stack is there, and null if it has been opened again since the fault.
  static std::optional<const Schedulable*> owner_at(const std::byte* address) noexcept;

 private:
  std::span<std::byte> memory_;
  std::vector<std::atomic<const Schedulable*>> owners_;
};

/// Calls `below` with a boundary of pages that lies between the caller's frames and its own.
void leave_gap(FunctionRef<void(std::byte*)> below);

/// Closes part of one stack in place while it lives. To a program that is the same as setting it aside.
class ClosedFrames {
 public:
  ClosedFrames(std::span<std::byte> pages, const Schedulable& task);
  ~ClosedFrames();
  ClosedFrames(const ClosedFrames&) = delete;
  ClosedFrames& operator=(const ClosedFrames&) = delete;

 private:
  std::span<std::byte> pages_;
  ClosedStacks listed_;
};

}  // namespace twinrun::detail
