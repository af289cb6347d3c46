#pragma once

#include <algorithm>
#include <cstdint>

#include <twinrun/detail/list.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::detail {

struct TaskRecord;

/// A task, scope, timeout or shield, as a node of the tree that core/cancel_tree.hpp describes.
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

}  // namespace twinrun::detail
