// A context has two stacks. The engine's holds calls and most variables, and JSPI suspends and resumes it. The shadow
// stack, in linear memory, holds the variables whose addresses are taken, and its pointer is swapped here.
//
// While nothing runs, that pointer stays just below the frames of whatever ran last. So a callback has room there.
#include <emscripten/stack.h>

#include <array>
#include <cstdint>
#include <new>
#include <utility>

#include <twinrun/platform/context.hpp>
#include <twinrun/platform/frames.hpp>
#include <twinrun/platform/per_thread.hpp>

#include "host.hpp"

namespace twinrun::detail {
namespace {

using Slots = std::array<void*, std::to_underlying(sync::Slot::count)>;

Slots slots;
/// The slots are here while nothing runs, so that a callback is taken for no task and no worker.
Slots slots_put_away;

using context::Context;

Context* running = nullptr;

/// What the context that is being switched to will get.
struct Delivery {
  context::Transfer transfer;
  context::Transfer (*first)(context::Transfer);
} delivery;

Context& running_context() {
  static Context of_main{emscripten_stack_get_base(), emscripten_stack_get_end()};
  return running != nullptr ? *running : of_main;
}

void enter_context(void* entered) {
  running = static_cast<Context*>(entered);
  slots = slots_put_away;
  running->first_message = delivery.transfer.data;
  running->entry(delivery.transfer);
}

}  // namespace

void* sync::read_slot(Slot slot) noexcept { return slots[std::to_underlying(slot)]; }

void sync::write_slot(Slot slot, void* value) noexcept { slots[std::to_underlying(slot)] = value; }

Context* context::Suspension::begin() {
  slots_put_away = std::exchange(slots, {});
  return &running_context();
}

void context::Suspension::end(Context& own) {
  running = &own;
  slots = slots_put_away;
}

void* context::make(void* top, std::size_t size, void (*entry)(Transfer)) {
  const auto end = reinterpret_cast<std::uintptr_t>(top);
  const std::uintptr_t high = (end - sizeof(Context)) / alignof(Context) * alignof(Context);
  // A function that calls no other may use some bytes below the pointer, with no check.
  constexpr std::size_t red_zone = 128;
  auto* made = new (reinterpret_cast<void*>(high)) Context{high, end - size + red_zone, entry};
  twinrun_prepare(made, made->high, made->low, enter_context);
  return made;
}

context::Transfer context::jump_and_call(void* to, void* data, Transfer (*first)(Transfer)) {
  Context* from = &running_context();
  delivery = {{from, data}, first};
  {
    const Suspension suspension;
    twinrun_switch(from, to);
  }
  return delivery.first != nullptr ? delivery.first(delivery.transfer) : delivery.transfer;
}

context::Transfer context::jump(void* to, void* data) { return jump_and_call(to, data, nullptr); }

void context::leave(void* to, void* data) {
  delivery = {{running, data}, nullptr};
  slots_put_away = std::exchange(slots, {});
  twinrun_resume(to);
}

void leave_frames(void*& /*exit*/) {
  delivery = {{nullptr, running->first_message}, nullptr};
  twinrun_prepare(running, running->high, running->low, enter_context);
  const context::Suspension suspension;
  twinrun_switch(nullptr, running);
  std::unreachable();
}

}  // namespace twinrun::detail
