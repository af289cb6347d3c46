#include "channel.hpp"

#include <mutex>

#include <twinrun/core/compact_stacks.hpp>
#include <twinrun/seeded/controller.hpp>
#include <twinrun/seeded/order_hook.hpp>

namespace twinrun::detail {
namespace {

constexpr CallKind call_kind_for(WaitPolicy policy) {
  if (policy == WaitPolicy::wait) return CallKind::cancellable;
  return policy == WaitPolicy::try_once ? CallKind::immediate : CallKind::quiet;
}

Error error_for(Status status) {
  switch (status) {
    case Status::ok:
      return Error();
    case Status::closed:
      return Error::closed;
    case Status::empty:
      return Error::empty;
    case Status::full:
      return Error::full;
    default:
      return Error::cancelled;
  }
}

}  // namespace

inline Channel::Attempt Channel::attempt_send(void* value) {
  if (closed_) return {Status::closed};
  if (const ChannelWaiter* receiver = serve_first(receivers_)) {
    bring_back(*receiver->task);
    type.move_to_receiver(receiver->slot, value);
    return {Status::ok, receiver->task};
  }
  if (buffer_.size() == capacity_) return {Status::blocked};
  buffer_.push(value);
  return {Status::ok};
}

inline Channel::Attempt Channel::attempt_receive(void* receiver) {
  const ChannelWaiter* sender = serve_first(senders_);
  if (sender) bring_back(*sender->task);
  if (buffer_.size() > 0) {
    type.move_to_receiver(receiver, buffer_.front());
    buffer_.pop();
    if (sender) buffer_.push(sender->slot);
  } else if (sender) {
    type.move_to_receiver(receiver, sender->slot);
  } else {
    return {closed_ ? Status::closed : Status::blocked};
  }
  return {Status::ok, sender ? sender->task : nullptr};
}

Channel::Attempt Channel::attempt(Side side, void* slot) {
  return side == Side::sender ? attempt_send(slot) : attempt_receive(slot);
}

template <Side side>
inline Error Channel::transfer(void* slot, WaitPolicy policy, Location where) {
  TaskFront* task = policy == WaitPolicy::wait ? unhindered_task() : nullptr;
  if (!task) return transfer_in_full<side>(slot, policy, where);
  return transfer_unhindered<side>(record_of(*task), slot, where);
}

template <Side side>
inline Error Channel::transfer_unhindered(TaskRecord& task, void* slot, Location where) {
  lock.lock();
  Attempt tried{};
  try {
    tried = side == Side::sender ? attempt_send(slot) : attempt_receive(slot);
  } catch (...) {
    lock.unlock();
    throw;
  }
  if (tried.status == Status::blocked) return block<side>(task, slot, where);
  lock.unlock();
  --task.budget;
  if (tried.peer) wake(*tried.peer);
  return error_for(tried.status);
}

/// For an unhindered task that must wait, and holds the lock.
template <Side side>
[[gnu::noinline, gnu::flatten]] Error Channel::block(TaskRecord& task, void* slot, Location where) {
  std::unique_lock held(lock, std::adopt_lock);
  Call call(task, side == Side::sender ? Op::send : Op::recv, this, where, CallKind::cancellable);
  return error_for(await_peer(call, side, slot, held));
}

inline Status Channel::await_peer(Call& call, Side side, void* slot, std::unique_lock<sync::Lock>& held) {
  auto& waiter = make_waiter<ChannelWaiter>(call.task, slot);
  if (!call.conclude(call.wait_in(queue(side), waiter, held))) return Status::cancelled;
  if (planted(Fault::value_lost_on_cancel) && side == Side::receiver && interrupted(call.task)) {
    return Status::cancelled;
  }
  return waiter.closed ? Status::closed : Status::ok;
}

// Flat, since every seeded transfer comes here.
template <Side side>
[[gnu::noinline, gnu::flatten]] Error Channel::transfer_in_full(void* slot, WaitPolicy policy, Location where) {
  constexpr bool sends = side == Side::sender;
  const bool waits = policy != WaitPolicy::try_once;
  const Op op = sends ? (waits ? Op::send : Op::try_send) : (waits ? Op::recv : Op::try_recv);
  Call call(op, this, where, call_kind_for(policy));
  // An offered value is described before it can be moved from, and a received one when it is there.
  std::string text;
  if (sends && call.task.traced) [[unlikely]]
    text = type.offered_text(slot);
  const auto report = [&](Status status) {
    call.record(status,
                [&] { return !sends && status == Status::ok ? type.received_text(slot) : std::exchange(text, {}); });
    return error_for(status);
  };

  if (policy != WaitPolicy::wait) {
    call.step();
  } else if (!call.passes_check()) {
    return report(Status::cancelled);
  }

  std::unique_lock held(lock);
  const Attempt tried = attempt(side, slot);
  if (tried.status != Status::blocked) {
    held.unlock();
    if (tried.peer) wake(*tried.peer);
    return report(tried.status);
  }
  if (!waits) return report(sends ? Status::full : Status::empty);

  std::ignore = report(Status::blocked);
  const Status status = await_peer(call, side, slot, held);
  return call.op == Op::give_up ? Error::cancelled : report(status);  // Giving up has recorded itself.
}

bool Channel::send(void* value, WaitPolicy policy, Location where) {
  return transfer<Side::sender>(value, policy, where) == Error();
}

bool Channel::receive(void* receiver, WaitPolicy policy, Location where) {
  return transfer<Side::receiver>(receiver, policy, where) == Error();
}

void Channel::close(Location where) {
  Call call(Op::close, this, where, CallKind::quiet);
  call.step();
  shut();
  call.record(Status::ok);
}

void Channel::shut() noexcept {
  WaitQueue served;
  {
    const std::lock_guard held(lock);
    closed_ = true;
    while (planted(Fault::close_drops_buffer) && buffer_.size() > 0) buffer_.pop();
    serve_all(receivers_, served);
    serve_all(senders_, served);
  }
  for (Waiter* waiter = served.front(); waiter; waiter = waiter->next)
    static_cast<ChannelWaiter*>(waiter)->closed = true;
  wake_all(served);
}

void Channel::abandon(Side side) noexcept {
  // If the other side is gone too, nobody could tell.
  if (ends[side == Side::sender].load() > 0) current_task() ? close(made) : shut();
  if (side == Side::sender) return;
  // Nobody can receive these now, and one may hold the end of a channel on which its sender awaits a reply.
  RingBuffer unwanted(type);
  const std::lock_guard held(lock);
  buffer_.swap(unwanted);
}

std::pair<ChannelEnd, ChannelEnd> ChannelEnd::open(const ElementType& type, std::size_t capacity, Location where) {
  Channel& shared = *new Channel(type, capacity, where);
  return {ChannelEnd(shared, Side::sender), ChannelEnd(shared, Side::receiver)};
}

ChannelEnd::ChannelEnd(const ChannelEnd& other) noexcept : channel_(other.channel_), side_(other.side_) {
  if (channel_) channel_->ends[static_cast<std::size_t>(side_)].fetch_add(1);
}

void ChannelEnd::drop() noexcept {
  if (const TaskRecord* task = current_task(); task && task->controller) {
    task->controller->touch(*channel_);
    // Only the last end of a side takes a step, which closes the channel for all that the others did too.
    if (order_through) order_through(&channel_->ends[static_cast<std::size_t>(side_)]);
  }
  if (channel_->ends[static_cast<std::size_t>(side_)].fetch_sub(1) != 1) return;
  channel_->abandon(side_);
  if (channel_->sides_left.fetch_sub(1) == 1) delete channel_;
}

[[gnu::noinline]] void ChannelEnd::throw_empty() { throw Panic("this channel end is empty"); }

template <Side side>
[[gnu::flatten]] Error ChannelEnd::transfer(void* slot, WaitPolicy policy, Location where) const {
  return channel().transfer<side>(slot, policy, where);
}
template Error ChannelEnd::transfer<Side::sender>(void*, WaitPolicy, Location) const;
template Error ChannelEnd::transfer<Side::receiver>(void*, WaitPolicy, Location) const;

void ChannelEnd::close(Location where) const { channel().close(where); }
void ChannelEnd::set_name(std::string_view name) const { channel().set_name(name); }

}  // namespace twinrun::detail
