#include <mutex>

#include <twinrun/core/cancel_tree.hpp>
#include <twinrun/core/waiting.hpp>
#include <twinrun/seeded/controller.hpp>

namespace twinrun::detail {
namespace {

/// Calls `enter` on `top`, which the caller has locked, and where it returns true on that node's children in turn. The
/// locks down to the node are held meanwhile. There is no recursion, since the tree can be deeper than a stack.
template <class Enter>
void walk_down(CancelNode& top, Enter enter) {
  CancelNode* node = &top;
  CancelNode* child = enter(top) ? top.children.front() : nullptr;
  while (true) {
    while (child) {
      node = child;
      node->lock.lock();
      child = enter(*node) ? node->children.front() : nullptr;
    }
    if (node == &top) return;
    node->lock.unlock();
    child = node->next;
    node = node->parent;
  }
}

void interrupt_wait_under(CancelNode& node) {
  TaskRecord* task = node.owner;
  if (!task) return;
  if (task->controller) {
    // In seeded mode, giving up is a step of the waiter's own.
    if (task->context == &node) task->controller->interrupt(*task);
    return;
  }
  std::uintptr_t open = open_wait_under(node);
  if (task->wait.compare_exchange_strong(open, static_cast<std::uintptr_t>(Decision::cancelled))) wake(*task);
}

}  // namespace

void CancelTree::attach(CancelNode& node, CancelNode& parent) noexcept {
  node.parent = &parent;
  node.depth = parent.depth + 1;
  const std::lock_guard held(parent.lock);
  const CancelNode::State inherited = parent.state.load();
  if (inherited != CancelNode::State::clear && (!node.shield || shields_down_.load())) {
    node.origin = parent.origin;
    node.state.store(inherited);
  }
  parent.children.push_back(node);
}

void CancelTree::detach(CancelNode& node) noexcept {
  const std::lock_guard held(node.parent->lock);
  node.parent->children.remove(node);
}

void CancelTree::cancel(CancelNode& node) noexcept {
  if (node.owner->controller) node.owner->controller->touch_everything();
  sweep(node, false);
}

void CancelTree::cancel_everything() noexcept {
  shields_down_.store(true);
  sweep(top_, true);
}

void CancelTree::sweep(CancelNode& from, bool through_cancelled) noexcept {
  using enum CancelNode::State;
  std::unique_lock held(from.lock);
  if (from.state.load() == marked) {
    // A cancellation from above is between its passes. The second is its own to make, since only it knows when.
    held.unlock();
    await_second_pass(from);
    held.lock();
  }
  walk_down(from, [&](CancelNode& node) {
    if (node.shield && !shields_down_.load() && !planted(Fault::shield_leaks)) return false;
    if (node.state.load() != clear) return through_cancelled;
    node.origin = from.depth;
    node.state.store(marked);
    return true;
  });
  walk_down(from, [&](CancelNode& node) {
    if (node.state.load() != marked) return through_cancelled;
    node.state.store(cancelled);
    interrupt_wait_under(node);
    return true;
  });
}

void CancelTree::await_second_pass(const CancelNode& node) noexcept {
  for (sync::Backoff backoff; node.state.load() == CancelNode::State::marked;) backoff.pause();
}

void CancelTree::for_each_task(FunctionRef<void(TaskRecord&)> visit) {
  const std::lock_guard held(top_.lock);
  walk_down(top_, [&](CancelNode& node) {
    if (node.owner && &node == &node.owner->root) visit(*node.owner);
    return true;
  });
}

}  // namespace twinrun::detail
