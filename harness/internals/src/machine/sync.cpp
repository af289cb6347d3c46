// The runtime's calls, on the simulated machine.
#include <utility>

#include <twinrun/platform/sync.hpp>

#include "machine.hpp"

namespace twinrun::internals {

void stand_before(const Identity& object, Touch touch) noexcept { Machine::active().step(object, touch); }

void store_weakly(const Store& store) noexcept {
  Machine& machine = Machine::active();
  machine.stores().add(machine.current().id, store, machine.steps() + machine.strategy().delay_of_store());
}

const Store* own_store_to(const void* atomic) noexcept {
  return Machine::active().stores().latest(Machine::active().current().id, atomic);
}

void forget_stores_to(const void* atomic) noexcept {
  if (Machine::is_active()) Machine::active().stores().forget(atomic);
}

}  // namespace twinrun::internals

namespace twinrun::detail::sync {

using internals::Access;
using internals::Machine;
using internals::ThreadWait;
using internals::Touch;

Instant now() noexcept {
  Machine::active().step({Access::clock, false});
  return Machine::active().now();
}

std::uint64_t entropy(std::uint64_t) noexcept { return Machine::active().draw(); }

void yield_thread() noexcept {
  constexpr std::chrono::microseconds longest_spin{100};
  Machine& machine = Machine::active();
  machine.step(Access());
  machine.wait(ThreadWait::progress, nullptr, machine.now() + longest_spin);
}

void Lock::lock() noexcept {
  stand_before(identity_, Touch::write);
  while (held_) {
    contended_ = true;
    Machine::active().wait(ThreadWait::lock, this);
    stand_before(identity_, Touch::write);
  }
  held_ = true;
}

void Lock::unlock() noexcept {
  stand_before(identity_, Touch::write);
  held_ = false;
  if (std::exchange(contended_, false)) Machine::active().wake(ThreadWait::lock, this);
}

void futex_wait(Atomic<std::uint32_t>& word, std::uint32_t expected, Instant deadline) noexcept {
  Machine& machine = Machine::active();
  if (word.load() == expected && !machine.strategy().wakes_for_no_reason())
    machine.wait(ThreadWait::futex, &word, deadline);
}

void futex_wake(Atomic<std::uint32_t>& word) noexcept {
  Machine::active().step(Access());
  Machine::active().wake(ThreadWait::futex, &word, 1);
}

void Thread::start(void (*entry)(void*), void* argument, std::span<std::byte> stack) {
  Machine::active().step(Access());
  id_ = Machine::active().start(entry, argument, stack);
}

void Thread::join() noexcept {
  Machine::active().step(Access());
  Machine::active().join(id_);
}

void* read_slot(Slot slot) noexcept {
  return Machine::is_active() ? Machine::active().current().locals[std::to_underlying(slot)] : nullptr;
}
void write_slot(Slot slot, void* value) noexcept {
  Machine::active().current().locals[std::to_underlying(slot)] = value;
}

}  // namespace twinrun::detail::sync
