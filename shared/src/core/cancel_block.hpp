#pragma once

#include <twinrun/core/run.hpp>
#include <twinrun/core/task_record.hpp>

namespace twinrun::detail {

/// A scope, timeout or shield: the task's innermost cancel node for as long as this lives.
struct CancelBlock {
  explicit CancelBlock(TaskRecord& task, bool shield = false) noexcept {
    node.owner = &task;
    node.shield = shield;
    task.run->cancel_tree().attach(node, *task.context);
    task.context = &node;
  }
  ~CancelBlock() {
    node.owner->context = node.parent;
    node.parent->note_interruption(node.interrupted_by);
    CancelTree::detach(node);
  }
  CancelBlock(const CancelBlock&) = delete;
  CancelBlock& operator=(const CancelBlock&) = delete;

  struct Node : CancelNode {
    /// What must still be done if the block's frame is dropped with no unwinding. See cleanup.hpp.
    FunctionRef<void()> before_drop;
  } node;
};

}  // namespace twinrun::detail
