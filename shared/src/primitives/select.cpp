#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <mutex>
#include <optional>
#include <utility>

#include <twinrun/backend/faults.hpp>
#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/core/task_timer.hpp>
#include <twinrun/seeded/controller.hpp>
#include <twinrun/select.hpp>

#include "channel.hpp"

namespace twinrun::detail {
namespace {

template <class T>
using FewOf = boost::container::small_vector<T, 4>;

Side side_of(const Arm& arm) { return arm.kind == Arm::Kind::send ? Side::sender : Side::receiver; }
bool is_ready(const Arm& arm) { return arm.channel && arm.channel->is_ready(side_of(arm)); }

/// Locks all of a select's channels. It waits for them only in order of rank, so that two selects cannot deadlock.
class ChannelLocks {
 public:
  explicit ChannelLocks(std::span<const Arm> arms) : arms_(arms) {}

  void lock() {
    if (ranked_.empty() && !try_as_listed()) [[unlikely]]
      rank();
    for (Channel* channel : ranked_) channel->lock.lock();
  }
  void unlock() {
    if (ranked_.empty()) return unlock_each(arms_);
    for (Channel* channel : ranked_) channel->lock.unlock();
  }

 private:
  static void unlock_each(std::span<const Arm> arms) {
    for (const Arm& arm : arms) {
      if (arm.channel) arm.channel->lock.unlock();
    }
  }

  /// This fails if another thread holds one, or if two arms have the same channel.
  bool try_as_listed() {
    for (const Arm& arm : arms_) {
      if (!arm.channel || arm.channel->lock.try_lock()) continue;
      unlock_each({arms_.data(), &arm});
      return false;
    }
    return true;
  }

  [[gnu::noinline]] void rank() {
    for (const Arm& arm : arms_) {
      if (arm.channel) ranked_.push_back(arm.channel);
    }
    std::ranges::sort(ranked_, {}, [](const Channel* channel) { return channel->lock.rank(); });
    ranked_.erase(std::unique(ranked_.begin(), ranked_.end()), ranked_.end());
  }

  std::span<const Arm> arms_;
  FewOf<Channel*> ranked_;  ///< Empty unless they could not be locked as they are listed.
};

class Selection {
 public:
  Selection(std::span<const Arm> arms, Location where)
      : arms_(arms),
        fallback_(fallback_of(arms)),
        call_(Op::select, nullptr, where, has_default() ? CallKind::immediate : CallKind::cancellable, 2),
        locks_(arms) {
    if (call_.task.controller) name_channels();
  }

  Result<Selected> run() {
    if (has_default()) {
      call_.step();
    } else if (!call_.passes_check()) {
      return call_.refuse();
    }
    std::unique_lock held(locks_);
    while (const Arm* arm = pick_ready_arm()) {
      const Channel::Attempt tried = arm->channel->attempt(side_of(*arm), arm->slot);
      if (tried.status == Status::blocked) continue;
      held.unlock();
      if (tried.peer) wake(*tried.peer);
      return commit(*arm, tried.status == Status::closed);
    }
    if (has_default()) return commit(*fallback_, false);
    return wait(held);
  }

 private:
  /// The first default, or else the shortest timer, if there is one.
  static const Arm* fallback_of(std::span<const Arm> arms) {
    const Arm* best = nullptr;
    for (const Arm& arm : arms) {
      if (arm.kind == Arm::Kind::otherwise) return &arm;
      if (arm.kind == Arm::Kind::timer && (!best || arm.delay < best->delay)) best = &arm;
    }
    return best;
  }

  /// For the controller, or for a dump while it waits.
  [[gnu::noinline]] void name_channels() {
    for (const Arm& arm : arms_) {
      if (arm.channel) objects_.push_back(arm.channel);
    }
    call_.more = {objects_.data(), objects_.size()};
  }

  bool has_default() const { return fallback_ && fallback_->kind == Arm::Kind::otherwise; }

  const Arm* pick_ready_arm() {
    const Arm* first = nullptr;
    for (const Arm& arm : arms_) {
      if (!is_ready(arm)) continue;
      if (first && !planted(Fault::first_ready_arm)) return &arms_[draw_ready_arm()];
      if (!first) first = &arm;
    }
    return first;
  }

  [[gnu::noinline]] std::size_t draw_ready_arm() {
    FewOf<std::size_t> ready;
    for (std::size_t index = 0; index < arms_.size(); ++index) {
      if (is_ready(arms_[index])) ready.push_back(index);
    }
    Controller* controller = call_.task.controller;
    return ready[controller ? controller->choose({Choice::Kind::arm, ready.size(), {ready.data(), ready.size()}})
                            : draw(call_.task, ready.size())];
  }

  [[gnu::noinline]] Result<Selected> wait(std::unique_lock<ChannelLocks>& held) {
    FewOf<ChannelWaiter> waiters;
    if (call_.task.has_compact_stack) waiters.reserve(waiters.capacity() + 1);  // That takes them off the stack.
    for (const Arm& arm : arms_) waiters.emplace_back(call_.task, arm.slot);
    const auto for_each_queue = [&](auto act) {
      for (std::size_t index = 0; index < arms_.size(); ++index) {
        if (Channel* channel = arms_[index].channel) act(channel->queue(side_of(arms_[index])), waiters[index]);
      }
    };

    if (!call_.task.controller) name_channels();
    call_.record(Status::blocked);
    call_.open();
    for_each_queue([](WaitQueue& queue, Waiter& waiter) { queue.push_back(waiter); });
    held.unlock();
    std::optional<OffStack<TaskTimer>> timer;
    if (fallback_) timer.emplace(call_.task, fallback_->delay, call_.where);
    const Decision decision = call_.park();
    timer.reset();
    held.lock();
    for_each_queue([](WaitQueue& queue, Waiter& waiter) {
      if (queue.contains(waiter)) queue.remove(waiter);
    });
    held.unlock();

    if (!call_.conclude(decision)) return std::unexpected(Error::cancelled);
    if (decision == Decision::timed_out) return commit(*fallback_, false);
    const auto served = std::ranges::find_if(waiters, &Waiter::served);
    const Arm& arm = arms_[served - waiters.begin()];
    if (!served->closed) return commit(arm, false);
    // A close makes all of that channel's arms ready at once, and the first of them wins.
    return commit(*std::ranges::find(arms_, arm.channel, &Arm::channel), true);
  }

  Selected commit(const Arm& arm, bool closed) {
    const std::size_t index = &arm - arms_.data();
    const bool received = arm.kind == Arm::Kind::receive && !closed;
    call_.object = arm.channel;
    call_.record(
        closed ? Status::closed : Status::ok,
        [&] { return received ? arm.channel->type.received_text(arm.slot) : std::string(); }, index);
    return {index, closed};
  }

  std::span<const Arm> arms_;
  const Arm* fallback_;
  Call call_;
  ChannelLocks locks_;
  FewOf<const Object*> objects_;
};

}  // namespace

[[gnu::flatten]] Result<Selected> select_arm(std::span<const Arm> arms, Location where) {
  return Selection(arms, where).run();
}

}  // namespace twinrun::detail
