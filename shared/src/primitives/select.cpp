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

/// Locks all of a select's channels, in order of rank so that two selects cannot deadlock.
class ChannelLocks {
 public:
  explicit ChannelLocks(std::span<const Arm> arms) {
    for (const Arm& arm : arms) {
      if (arm.channel) channels_.push_back(arm.channel);
    }
    const auto is_earlier = [](const Channel* one, const Channel* other) {
      return one->lock.rank() < other->lock.rank();
    };
    // Most have two, for which the general sort would take a good part of the select's time.
    if (channels_.size() != 2) {
      std::ranges::sort(channels_, is_earlier);
    } else if (is_earlier(channels_[1], channels_[0])) {
      std::swap(channels_[0], channels_[1]);
    }
    channels_.erase(std::unique(channels_.begin(), channels_.end()), channels_.end());
  }
  void lock() {
    for (Channel* channel : channels_) channel->lock.lock();
  }
  void unlock() {
    for (Channel* channel : channels_) channel->lock.unlock();
  }

 private:
  FewOf<Channel*> channels_;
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
    while (const std::optional<std::size_t> index = pick_ready_arm()) {
      const Arm& arm = arms_[*index];
      const Channel::Attempt tried = arm.channel->attempt(side_of(arm), arm.slot);
      if (tried.status == Status::blocked) continue;
      held.unlock();
      if (tried.peer) wake(*tried.peer);
      return commit(*index, tried.status == Status::closed);
    }
    if (has_default()) return commit(*fallback_, false);
    return wait(held);
  }

 private:
  /// The first default, or else the shortest timer.
  static std::optional<std::size_t> fallback_of(std::span<const Arm> arms) {
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < arms.size(); ++index) {
      if (arms[index].kind == Arm::Kind::otherwise) return index;
      if (arms[index].kind == Arm::Kind::timer && (!best || arms[index].delay < arms[*best].delay)) best = index;
    }
    return best;
  }

  /// For the controller, or for a dump while it waits.
  void name_channels() {
    for (const Arm& arm : arms_) {
      if (arm.channel) objects_.push_back(arm.channel);
    }
    call_.more = {objects_.data(), objects_.size()};
  }

  bool has_default() const { return fallback_ && arms_[*fallback_].kind == Arm::Kind::otherwise; }

  std::optional<std::size_t> pick_ready_arm() {
    FewOf<std::size_t> ready;
    for (std::size_t index = 0; index < arms_.size(); ++index) {
      if (arms_[index].channel && arms_[index].channel->is_ready(side_of(arms_[index]))) ready.push_back(index);
    }
    if (ready.empty()) return std::nullopt;
    if (ready.size() == 1 || planted(Fault::first_ready_arm)) return ready.front();
    Controller* controller = call_.task.controller;
    return ready[controller ? controller->choose({Choice::Kind::arm, ready.size(), {ready.data(), ready.size()}})
                            : draw(call_.task, ready.size())];
  }

  Result<Selected> wait(std::unique_lock<ChannelLocks>& held) {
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
    if (fallback_) timer.emplace(call_.task, arms_[*fallback_].delay, call_.where);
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
    const std::size_t index = served - waiters.begin();
    if (!served->closed) return commit(index, false);
    // A close makes all of that channel's arms ready at once, and the first of them wins.
    return commit(std::ranges::find(arms_, arms_[index].channel, &Arm::channel) - arms_.begin(), true);
  }

  Selected commit(std::size_t index, bool closed) {
    const Arm& arm = arms_[index];
    const bool received = arm.kind == Arm::Kind::receive && !closed;
    call_.object = arm.channel;
    call_.record(
        closed ? Status::closed : Status::ok,
        [&] { return received ? arm.channel->type.received_text(arm.slot) : std::string(); }, index);
    return {index, closed};
  }

  std::span<const Arm> arms_;
  std::optional<std::size_t> fallback_;
  Call call_;
  ChannelLocks locks_;
  FewOf<const Object*> objects_;
};

}  // namespace

Result<Selected> select_arm(std::span<const Arm> arms, Location where) { return Selection(arms, where).run(); }

}  // namespace twinrun::detail
