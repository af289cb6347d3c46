// An execution between two steps. Copying it shares every task and object until one is edited.
#pragma once

#include <cstdint>
#include <vector>

#include <twinrun/trace/event.hpp>

#include "copy_on_write.hpp"
#include "fifo.hpp"
#include "strand.hpp"
#include "value.hpp"

namespace twinrun::oracle {

using trace::Op;
using trace::Status;

/// An index in `State::tasks`.
using TaskId = std::uint32_t;

struct BlockPlace {
  TaskId task = no_index;
  std::uint32_t index = 0;
};

/// A block or a call that a task is inside.
struct OpenBlock {
  /// `root` is the task itself, and `handler` is a call that answers an effect.
  enum class Kind : std::uint8_t { root, call, handler, arm, scope, shield, timeout, with, handle, serve };

  Kind kind = Kind::root;
  bool cancelled =
      false;  ///< Set on all that a cancellation reaches when it lands, so that nobody has to look outward.
  bool fired = false;
  std::uint32_t pc = 0;  ///< The instruction that opened it.
  BlockPlace handlers;   ///< The nearest `handle` or `serve` that code in the block sees.
  Value object;          ///< The lock of a `with`, or the requests of a `serve`.
  Value answers;
  TaskId youngest_child = no_index;
  std::uint32_t running = 0;
  std::uint32_t failures = 0;  ///< Of children, that no join has reported.
};

/// Why a task is on its way out of blocks.
struct Leaving {
  /// `finish` ends one block, which gives `value`. `give` is `return`, and `escape` is `break` or `continue`.
  enum class Kind : std::uint8_t { none, finish, give, escape, cancel, panic };

  Kind kind = Kind::none;
  Value value;
  std::uint32_t blocks = 0;  ///< Still to leave, before an escape goes to `pc`.
  std::uint32_t pc = 0;
};

/// What a task does with the result of its step.
enum class Then : std::uint8_t {
  conclude,
  enter_with,
  enter_arm,
  enter_serve,
  relock,
  relocked,
  handle_sleep,
  await_answer,
  take_answer,
  take_request,
  overflow,
  unwind,
  leave_with,
  fail_scope,
  end_scope,
  leave_scope,
  leave_timeout,
  leave_checked,
};

/// The step that a task stands before, or is blocked in.
struct Step {
  Op op = Op::yield;
  Then then = Then::conclude;
  Value object;
  Value first;  ///< The arguments after the object. For a select, its default or else its shortest `after` arm.
  Value second;
  bool cancellable = false;
  bool hidden = false;  ///< A step of `serve` itself, which a free run does not log.
  bool doomed = false;  ///< The task was already cancelled when it came here.
  bool blocked = false;
  std::uint32_t line = 0;

  /// Of an `acquire` or a `release`, where `first` is unset for one permit.
  [[nodiscard]] std::uint64_t permits() const { return first.is_set() ? first.data : 1; }
};

struct Hold {
  Value lock;
  bool shared = false;
  bool operator==(const Hold&) const = default;
};

struct Task {
  std::uint32_t name = 0;  ///< In `Names`.
  BlockPlace scope;
  TaskId older_sibling = no_index;
  std::uint32_t children_made = 0;
  std::uint32_t objects_made = 0;
  std::uint32_t ticket = 0;  ///< Raised whenever it is unblocked, which voids its place in every queue.
  std::uint8_t domain = 0;
  bool resumed = false;
  bool ended = false;  ///< Its result is then in `leaving`.
  bool reported = false;
  Step step;
  Leaving leaving;
  Strand strand;
  std::vector<OpenBlock> blocks;
  std::vector<std::uint32_t> timeouts;  ///< Indices in `blocks`.
  std::vector<Hold> holds;              ///< The latest last.
  std::vector<Value> operands;          ///< The arguments of the spawn or select that it stands before.

  [[nodiscard]] bool cancelled() const { return blocks.back().cancelled; }
  [[nodiscard]] bool failed() const { return leaving.kind == Leaving::Kind::panic; }
};

struct Waiter {
  TaskId task = 0;
  std::uint32_t ticket = 0;
  std::uint32_t arm = no_index;
  Value offered;
};

/// A channel, lock, semaphore, condition variable or atomic. A queue may hold void places, but never at its front.
struct Object {
  std::uint32_t maker = 0;  ///< In `Names`.
  std::uint32_t ordinal = 0;
  std::int64_t number = 0;  ///< The capacity, the count of readers or of permits, or the atomic's value.
  TaskId owner = no_index;
  bool closed = false;
  bool hidden = false;  ///< A channel of `serve`, whose values a trace does not show.
  Fifo<Value> buffer;
  Fifo<Waiter> waiters;  ///< Of a channel: the receivers.
  Fifo<Waiter> senders;

  /// A semaphore's count needs all 64 bits.
  [[nodiscard]] std::uint64_t permits() const { return static_cast<std::uint64_t>(number); }
  void set_permits(std::uint64_t count) { number = static_cast<std::int64_t>(count); }
};

struct State {
  std::vector<CopyOnWrite<Task>> tasks;
  std::vector<CopyOnWrite<Object>> objects;
  CopyOnWrite<std::vector<Value>> constants;
  std::uint64_t printed = 0;  ///< Bytes, for the limit; and likewise `held`.
  std::uint64_t held = 0;

  [[nodiscard]] const Task& task(TaskId id) const { return *tasks[id]; }
  [[nodiscard]] const Object& object(Value value) const { return *objects[value.index()]; }
  [[nodiscard]] const OpenBlock& block(BlockPlace place) const { return task(place.task).blocks[place.index]; }
  [[nodiscard]] bool is_void(const Waiter& waiter) const { return task(waiter.task).ticket != waiter.ticket; }
  [[nodiscard]] bool ended() const { return task(0).ended; }

  Task& edit_task(TaskId id) { return tasks[id].edit(); }
  Object& edit_object(Value value) { return objects[value.index()].edit(); }
  OpenBlock& edit_block(BlockPlace place) { return edit_task(place.task).blocks[place.index]; }
};

/// One step that can be taken, with its result; or a wake-up. It is a trace's event before names are put to it.
struct Move {
  static constexpr std::int64_t no_choice = -1;

  TaskId task = 0;
  Op op = Op::yield;
  Status status = Status::ok;
  std::int64_t choice = no_choice;
  Value object;
  Value value;
};

}  // namespace twinrun::oracle
