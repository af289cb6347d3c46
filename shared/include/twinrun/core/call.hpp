#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include <twinrun/core/run.hpp>
#include <twinrun/core/waiting.hpp>
#include <twinrun/guard.hpp>
#include <twinrun/trace/event.hpp>

namespace twinrun::detail {

using trace::Op;
using trace::Status;

/// What an operation may do to its task. Each includes those before it.
enum class CallKind : std::uint8_t {
  quiet,        ///< Nothing in free mode, so that a destructor can call it. If it waits, it is not unwound.
  immediate,    ///< End its turn, or deliver a panic that is due.
  blocking,     ///< Wait. This panics inside a foreign callback.
  cancellable,  ///< Give `cancelled`.
};

/// Says whether a step can be taken yet.
using Condition = FunctionRef<bool()>;

/// Delivers what is due to a task whose budget or stack alarm has gone off.
void attend(TaskRecord& task, std::uintptr_t frame);
[[noreturn]] void throw_blocking_in_callback();

/// Charges the task's budget, and does what `kind` allows.
[[gnu::always_inline]] inline void charge(TaskRecord& task, CallKind kind, int units = 1) {
  if (kind == CallKind::quiet) {
    if (task.budget > 0) --task.budget;
    return;
  }
  if (kind != CallKind::immediate && task.foreign_callbacks != 0) [[unlikely]]
    throw_blocking_in_callback();
  const auto frame = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  if (task.budget <= 0 || frame < task.stack_alarm) [[unlikely]]
    attend(task, frame);
  task.budget -= units;
}

/// Whether the task is cancelled. If so, that counts as an interruption of its work.
inline bool interrupted(TaskRecord& task) noexcept {
  CancelNode& node = *task.context;
  if (!CancelTree::is_cancelled(node)) [[likely]]
    return false;
  node.note_interruption(node.origin);
  return true;
}

/// One operation of the API, from its entry to its result. Every operation has this shape:
///
///     Call call(Op::acquire, this, where, CallKind::cancellable);
///     if (!call.passes_check()) return call.refuse();  // in seeded mode, the task stands here until it is picked
///     ...finish at once, or `wait_in` the object's queue and `conclude`...
///     call.record(Status::ok);
class Call {
 public:
  [[gnu::always_inline]] Call(TaskRecord& caller, Op operation, const Object* on, Location at, CallKind how,
                              int units = 1)
      : task(caller), op(operation), kind(how), object(on), where(at) {
    charge(task, kind, units);
  }
  [[gnu::always_inline]] Call(Op operation, const Object* on, Location at, CallKind how, int units = 1)
      : Call(this_record(), operation, on, at, how, units) {}
  /// A copy, which costs the task nothing.
  Call(const Call& call, std::span<const Object* const> own_more)
      : task(call.task),
        op(call.op),
        kind(call.kind),
        object(call.object),
        where(call.where),
        more(own_more),
        exclusive_holder(call.exclusive_holder) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Takes the step. In seeded mode it comes only when `condition` holds, or after the verdict.
  [[gnu::always_inline]] void step(Condition condition = {}) {
    if (task.controller) [[unlikely]]
      stand(condition);
  }
  /// `step` for a cancellation point. False means `cancelled`.
  [[nodiscard, gnu::always_inline]] bool passes_check(Condition condition = {}) {
    if (task.controller && stand(condition)) [[unlikely]]
      return true;
    return !interrupted(task);
  }
  /// Records and gives the result of a failed check.
  std::unexpected<Error> refuse() {
    record(Status::cancelled);
    return std::unexpected(Error::cancelled);
  }

  /// Makes the task's wait decidable. Do this before anything that could decide it can find the task.
  void open() noexcept {
    const std::uintptr_t word = kind == CallKind::cancellable ? open_wait_under(*task.context) : open_wait;
    // See `park` for the order. Under a seed a canceller has the turn, and a peer has the object's lock.
    task.controller ? task.wait.store(word, std::memory_order_release) : task.wait.store(word);
  }
  /// Waits for the decision. Afterwards the task must leave whatever queues it is still in, and `conclude`.
  Decision park();
  /// Only the switch, with the call on show meanwhile.
  void park_for(Signal signal);
  /// `open`, join `queue`, unlock `held`, `park`, and leave the queue.
  Decision wait_in(WaitQueue& queue, Waiter& waiter, std::unique_lock<sync::Lock>& held);
  /// The end of `wait_in`, for one who has opened, joined and unlocked already.
  Decision park_in(WaitQueue& queue, Waiter& waiter, sync::Lock& lock);
  /// False if the task gave up; otherwise the call's further records are `wake` lines. Throws if it must unwind.
  [[nodiscard]] bool conclude(Decision decision) {
    if (decision != Decision::served) [[unlikely]]
      return conclude_unserved(decision);
    op = Op::wake;
    return true;
  }
  /// `conclude`, for a wait that has no result but `ok` or `cancelled`.
  Result<> finish(Decision decision) {
    if (!conclude(decision)) return std::unexpected(Error::cancelled);
    record(Status::ok);
    return {};
  }

  [[gnu::always_inline]] void record(Status status) const {
    if (task.traced) [[unlikely]]
      write_event(status);
  }
  /// `value()` gives the event's value, and is called only if the run is traced.
  template <class F>
  void record(Status status, F value, std::optional<std::uint64_t> choice = {}) const {
    if (task.traced) [[unlikely]]
      write_event(status, value(), choice);
  }

  /// Records the misuse, and panics.
  [[noreturn]] void misuse(const char* what) const;
  /// The same for an unlock by a task that is not the holder. It returns only where it must not throw, and then says
  /// whether the lock is to be freed all the same.
  [[nodiscard]] bool unlock_misused(Unlocker who, const char* what) const;

  TaskRecord& task;
  Op op;
  CallKind kind;
  const Object* object;
  Location where;
  std::span<const Object* const> more{};  ///< A select's channels, or a wait's mutex.
  /// Set if `object` is a lock. For the report of a deadlock, it gives the holder's serial, or 0.
  std::uint64_t (*exclusive_holder)(const Object&) = nullptr;

 private:
  /// Returns whether the task counts as having passed its entry check before a cancellation landed.
  bool stand(Condition condition);
  bool conclude_unserved(Decision decision);
  void write_event(Status status) const;
  void write_event(Status status, std::string value, std::optional<std::uint64_t> choice) const;
};

}  // namespace twinrun::detail
