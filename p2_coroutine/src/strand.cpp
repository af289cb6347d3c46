#include "strand.hpp"

#include <new>
#include <utility>

#include <twinrun/backend/faults.hpp>
#include <twinrun/backend/random.hpp>
#include <twinrun/platform/sanitizers.hpp>
#include <twinrun/platform/sync.hpp>

namespace twinrun::p2 {

Host::Host() : exceptions(ExceptionState::of_thread()) {}

struct Strand::Entry {
  TWINRUN_UNWATCHED static void run(context::Transfer from) noexcept {
    auto& strand = *static_cast<Strand*>(from.data);
    // On the web, a task whose frames were dropped comes here again.
    if (!std::exchange(strand.has_begun_, true)) strand.arrive(from.fctx, nullptr);
    const Message last = strand.body_(strand, strand.argument_);
    ++strand.version_;  // The next task may get this one's id, and must not get its ticket.
    strand.switch_out(last, true);
  }

  /// Runs on the stack of the strand that is handed over to, and gives it the host's context as any resume would.
  static context::Transfer take_over(context::Transfer from) noexcept {
    return {std::exchange(static_cast<Strand*>(from.data)->context_, from.fctx), nullptr};
  }
};

Strand& Strand::on(const Stack& stack, Ordering ordering) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t room = (sizeof(Strand) + cache_line - 1) / cache_line * cache_line;
  // Stacks end at page boundaries, where the busy frames of all tasks would compete for the same few cache sets.
  constexpr std::size_t shifts = 16;
  const std::size_t shift = Random(reinterpret_cast<std::uintptr_t>(stack.memory.data())).below(shifts) * cache_line;
  return *new (stack.memory.last(room + shift).data()) Strand(stack, ordering);
}

/// The frames that were live at a task's last switch never return, so ASan would keep their red zones.
void Strand::forget_frames() noexcept {
#if TWINRUN_ASAN
  if (context_) __asan_unpoison_memory_region(context_, reinterpret_cast<char*>(this) - static_cast<char*>(context_));
#endif
}

TWINRUN_UNWATCHED void Strand::dispose() noexcept {
  forget_frames();
#if TWINRUN_TSAN
  if (fiber_) __tsan_destroy_fiber(fiber_);
#endif
  const Stack stack = stack_;
  Stacks::give_back(stack);
}

Ticket Strand::bind(std::uint32_t owner, Body body, void* argument) {
  forget_frames();
  owner_ = owner;
  has_begun_ = false;
  body_ = body;
  argument_ = argument;
  context_ = context::make(this, reinterpret_cast<std::byte*>(this) - stack_.memory.data(), Entry::run);
#if TWINRUN_TSAN
  // Until a second thread has started, shared_ptr counts with plain accesses, which TSan takes for races between tasks.
  [[maybe_unused]] static const bool has_started_thread = [] {
    sync::Thread thread;
    thread.start([](void*) {}, nullptr);
    thread.join();
    return true;
  }();
  fiber_ = __tsan_create_fiber(0);
#endif
  return {this, ++version_};
}

inline Strand& Strand::redeem(Ticket& ticket, std::uint32_t owner) {
  Strand& strand = *ticket.strand;
  if (strand.owner_ != owner || strand.version_ != ticket.version) [[unlikely]] {
    sync::invariant_broken("a strand was resumed by another task than its owner, or at another version");
  }
  ticket.version = ++strand.version_;
  return strand;
}

inline void Strand::swap_exceptions(const Host& host) {
  if (planted(Fault::exceptions_not_swapped)) return;
  if (host.exceptions->any() || exceptions_.any()) [[unlikely]]
    std::swap(*host.exceptions, exceptions_);
}

Strand::Message Strand::resume(Ticket& ticket, std::uint32_t owner, const Host& host) {
  host.guest = &redeem(ticket, owner);
  host.guest->swap_exceptions(host);
  const Message message = host.guest->switch_in(host);
  host.guest->swap_exceptions(host);
  return message;
}

void Strand::hand_over(Ticket& next, std::uint32_t owner, const Host& host) {
  host.guest = &redeem(next, owner);
  swap_exceptions(host);
  host.guest->swap_exceptions(host);
  // Unlike `jump` this ends in a return, so the processor goes on predicting the returns that follow.
  context_ = context::jump_and_call(host.guest->context_, this, Entry::take_over).fctx;
}

TWINRUN_UNWATCHED Strand::Message Strand::switch_in(const Host& host) {
#if TWINRUN_ASAN
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, stack_.memory.data(), stack_.memory.size());
#elif TWINRUN_TSAN
  host_fiber_ = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(fiber_, 0);
#endif
  const context::Transfer back = context::jump(context_, this);
#if TWINRUN_ASAN
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
#endif
  host.guest->context_ = back.fctx;
  return reinterpret_cast<Message>(back.data);
}

TWINRUN_UNWATCHED void Strand::switch_out(Message message, bool last) {
  void* fake_stack = nullptr;
#if TWINRUN_ASAN
  __sanitizer_start_switch_fiber(last ? nullptr : &fake_stack, host_stack_, host_stack_size_);
#elif TWINRUN_TSAN
  __tsan_switch_to_fiber(host_fiber_, ordering_ == Ordering::ordered ? 0 : __tsan_switch_to_fiber_no_sync);
#endif
  if (last) return context::leave(context_, reinterpret_cast<void*>(message));
  const context::Transfer back = context::jump(context_, reinterpret_cast<void*>(message));
  arrive(back.fctx, fake_stack);
}

TWINRUN_UNWATCHED void Strand::arrive(void* host_context, [[maybe_unused]] void* fake_stack) {
  context_ = host_context;
#if TWINRUN_ASAN
  __sanitizer_finish_switch_fiber(fake_stack, &host_stack_, &host_stack_size_);
#endif
}

}  // namespace twinrun::p2
