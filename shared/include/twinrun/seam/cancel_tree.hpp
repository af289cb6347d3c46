// Every task, scope, timeout and shield is a node of one tree, and cancellation flows down it.
//
// A check must cost one load at any depth, so each node has its own flag; yet a cancellation must take effect at one
// instant. So it takes two passes under the tree's lock:
//
//   clear --first pass--> marked --second pass, which also interrupts waits--> cancelled
//
// The instant lies between the passes. A task that sees `clear` is before it. One that sees `marked` waits for the
// lock, and is then after it.
#pragma once

#include <algorithm>
#include <cstdint>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/detail/list.hpp>
#include <twinrun/detail/sync.hpp>

namespace twinrun::detail {

struct CancelNode : Link<CancelNode> {
  enum class State : std::uint8_t { clear, marked, cancelled };
  static constexpr std::uint32_t never = UINT32_MAX;

  TaskRecord* owner = nullptr;  ///< The one task whose operations can run directly under this node.
  CancelNode* parent = nullptr;
  List<CancelNode> children;
  std::uint32_t depth = 0;
  std::uint32_t origin = never;  ///< The depth of the node whose cancellation reached this one. Set before `state`.
  /// The least `origin` that has interrupted an operation here or below. Only the owner writes it.
  std::uint32_t interrupted_by = never;
  sync::Lock lock;  ///< Guards `children`, and the writing of `state`. Taken from the top down.
  sync::Atomic<State> state = State::clear;
  bool shield = false;

  void note_interruption(std::uint32_t by) { interrupted_by = std::min(interrupted_by, by); }
};

class CancelTree {
 public:
  CancelNode& top() { return top_; }

  void attach(CancelNode& node, CancelNode& parent) noexcept;
  static void detach(CancelNode& node) noexcept;

  void cancel(CancelNode& node) noexcept;
  /// Cancels every node, through shields present and future.
  void cancel_everything() noexcept;

  bool is_cancelled(const CancelNode& node) noexcept {
    const CancelNode::State state = node.state.load();
    if (state == CancelNode::State::clear) [[likely]]
      return false;
    if (state == CancelNode::State::marked) await_second_pass();
    return true;
  }

  /// Visits each living task, parents first. The task cannot leave its scope during its visit.
  void for_each_task(FunctionRef<void(TaskRecord&)> visit);

 private:
  void sweep(CancelNode& from, bool through_cancelled) noexcept;
  void await_second_pass() noexcept;

  sync::Lock lock_;
  sync::Atomic<bool> shields_down_ = false;
  CancelNode top_;
};

}  // namespace twinrun::detail
