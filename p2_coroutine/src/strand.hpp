#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <twinrun/platform/context.hpp>
#include <twinrun/platform/exceptions.hpp>
#include <twinrun/platform/stacks.hpp>

namespace twinrun::p2 {

using namespace detail;

class Strand;

/// A thread that resumes strands. Made on that thread and on its own stack, since the compiler may reuse the address of
/// its exception state across a switch.
struct Host {
  Host();
  ExceptionState* exceptions;
  mutable Strand* guest = nullptr;  ///< The strand that runs on it, or did last.
};

/// The right to resume a strand once. Stacks are pooled, so a stale ticket would continue some other task.
struct Ticket {
  Strand* strand = nullptr;
  std::uint32_t version = 0;
};

/// A stack, and the continuation on it. It lives at the top of that stack.
class Strand {
 public:
  /// What a task tells its host as it switches out. It travels in a register.
  using Message = std::uintptr_t;
  /// Returns the last message.
  using Body = Message (*)(Strand&, void* argument);

  /// Whether TSan is to see a task's turn as happening before what its host does next. If so, it misses the races
  /// between tasks that share a worker.
  enum class Ordering : bool { unordered, ordered };

  static constexpr std::size_t overhead = 4096;

  static Strand& on(const Stack& stack, Ordering ordering);
  /// Gives the stack back to its pool.
  void dispose() noexcept;

  /// The strand must be new, or its body must have returned.
  Ticket bind(std::uint32_t owner, Body body, void* argument);
  /// Renews the ticket, and runs until the task, or one to which it has handed over, switches out.
  static Message resume(Ticket& ticket, std::uint32_t owner, const Host& host);
  /// From the task.
  void suspend(Message message) { switch_out(message, false); }
  /// From the task: as if it switched out and its host resumed `next`, in one switch. The sanitizers are not told.
  void hand_over(Ticket& next, std::uint32_t owner, const Host& host);
  /// Only such a strand can be handed over to.
  bool has_begun() const { return has_begun_; }

  const Stack& stack() const { return stack_; }
  /// While it is switched out: from its last frame up, with this object.
  std::span<std::byte> in_use() { return {static_cast<std::byte*>(context_), reinterpret_cast<std::byte*>(this + 1)}; }
  void* const* saved_context() const { return &context_; }

 private:
  struct Entry;

  Strand(const Stack& stack, Ordering ordering) : stack_(stack), ordering_(ordering) {}
  void forget_frames() noexcept;
  static Strand& redeem(Ticket& ticket, std::uint32_t owner);
  void swap_exceptions(const Host& host);
  Message switch_in(const Host& host);
  void switch_out(Message message, bool last);
  void arrive(void* host_context, void* fake_stack);

  void* context_ = nullptr;  ///< Of whichever side is not running: the task's, or its host's.
  ExceptionState exceptions_;
  std::uint32_t owner_ = 0;
  std::uint32_t version_ = 0;
  bool has_begun_ = false;
  Body body_ = nullptr;
  void* argument_ = nullptr;
  Stack stack_;

  // For the sanitizers.
  [[maybe_unused]] Ordering ordering_;
  [[maybe_unused]] void* fiber_ = nullptr;
  [[maybe_unused]] void* host_fiber_ = nullptr;
  [[maybe_unused]] const void* host_stack_ = nullptr;
  [[maybe_unused]] std::size_t host_stack_size_ = 0;
};

}  // namespace twinrun::p2
