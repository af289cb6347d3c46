// Every task, scope, timeout and shield is a node of one tree, and cancellation flows down it.
//
// A check must cost one load at any depth, so each node has its own flag; yet a cancellation must take effect at one
// instant. So it takes two passes, under the lock of the node that is cancelled:
//
//   clear --first pass--> marked --second pass, which also interrupts waits--> cancelled
//
// The instant lies between the passes. A task that sees `clear` is before it. One that sees `marked` waits for the
// second pass, and is then after it. Cancellations of separate branches share nothing.
#pragma once

#include <twinrun/detail/cancel_node.hpp>
#include <twinrun/detail/function_ref.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

class CancelTree {
 public:
  CancelNode& top() { return top_; }

  void attach(CancelNode& node, CancelNode& parent) noexcept;
  static void detach(CancelNode& node) noexcept;

  void cancel(CancelNode& node) noexcept;
  /// Cancels every node, through shields present and future.
  void cancel_everything() noexcept;

  static bool is_cancelled(const CancelNode& node) noexcept {
    const CancelNode::State state = node.state.load();
    if (state == CancelNode::State::clear) [[likely]]
      return false;
    if (state == CancelNode::State::marked) await_second_pass(node);
    return true;
  }

  /// Visits each living task, parents first. The task cannot leave its scope during its visit.
  void for_each_task(FunctionRef<void(TaskRecord&)> visit);

 private:
  void sweep(CancelNode& from, bool through_cancelled) noexcept;
  static void await_second_pass(const CancelNode& node) noexcept;

  sync::Atomic<bool> shields_down_ = false;
  CancelNode top_;
};

}  // namespace twinrun::detail
