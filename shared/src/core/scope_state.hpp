#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <twinrun/core/compact_stacks.hpp>

#include "cancel_block.hpp"

namespace twinrun::detail {

/// A scope's children are those of its cancel node, whose lock also guards the fields here.
struct ScopeState : CancelBlock {
  ScopeState(TaskRecord& owner, Location where) noexcept
      : CancelBlock(owner), loan(owner), opened(where), handlers(owner.own.handlers) {}
  ~ScopeState() {
    while (!made.empty()) made.pop_back();
  }

  /// Keeps the failure, and cancels the scope.
  void fail(const std::shared_ptr<TaskFailure>& failure);
  /// The last thing that a child does. The scope may be gone before this returns.
  void remove_child(TaskRecord& child) noexcept;

  const Loan loan;
  const Location opened;
  const HandlerFrame* const handlers;  ///< Those around the scope, which alone are sure to outlive its children.
  std::vector<std::weak_ptr<TaskFailure>> failures;  ///< Weak, so that one which a join has claimed can go.
  std::vector<std::shared_ptr<void>> made;
  std::uint32_t child_interrupted_by = CancelNode::never;
  bool owner_waits = false;
};

/// Wraps what the task has just thrown, together with the failures that were kept beside it.
std::shared_ptr<TaskFailure> make_failure(TaskRecord& task, std::exception_ptr error);

}  // namespace twinrun::detail
