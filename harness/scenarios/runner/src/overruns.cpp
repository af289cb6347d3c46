// The operations that go past a deadline or the stack limit on purpose, to see the runtime step in.
#include <chrono>
#include <cstdint>

#include <twinrun/cancellation.hpp>
#include <twinrun/select.hpp>

#include "interpreter.hpp"

namespace twinrun::runner {
namespace {

/// The runtime counts a task's stack from a few frames above where the runner can, so its limit is a little higher.
constexpr std::uintptr_t short_of_limit = 24 << 10;

/// Calls `work` with the stack in use down to `address`.
[[gnu::noinline]] void with_stack_down_to(std::uintptr_t address, detail::FunctionRef<void()> work) {
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  // Written before and after, so that the compiler keeps it for the whole call.
  volatile char* const filler = static_cast<char*>(__builtin_alloca(here > address ? here - address : 1));
  *filler = 0;
  work();
  *filler = 0;
}

}  // namespace

Flow Interpreter::oversleep(Location where) {
  using namespace std::chrono_literals;
  Select nothing;
  // A seeded run lets any timer fire at any step, so only a free one keeps the order of deadlines.
  if (session_.pace && task_.timeout) nothing.after(*task_.timeout + 1us);
  return step(Op::select, Unset(), Unset(), where, [&]() -> Result<Value> {
    // A wait that is under way may still end by its timer, but by then the cancellation must be there to see.
    if (!nothing.wait(where) || cancelled(where)) return std::unexpected(Error::cancelled);
    return Unset();
  });
}

/// It gives `ok` only on a faulty runtime.
Flow Interpreter::overflow(Location where) {
  const std::uintptr_t limit = task_.stack_floor + session_.options.stack_room - run_.settings().stack_size;
  with_stack_down_to(limit + short_of_limit, [&] { check(where); });
  try {
    with_stack_down_to(limit, [&] { static_cast<void>(cancelled(where)); });
  } catch (const Panic& refusal) {
    throw ScenarioPanic(refusal.what(), where.line);
  }
  return {};
}

}  // namespace twinrun::runner
