// What the compiler calls for each function and for each plain access.
#include "accesses.hpp"

#include "../calls/exits.hpp"
#include "../interception.hpp"

namespace twinrun::plain {
namespace {

constexpr std::uint32_t accesses_between_checks = 512;
constexpr std::uint32_t most_checks_between_steps = 128;
/// An overflow within a hook could not be laid to the program, so a stack counts as full while this much is left.
constexpr std::size_t stack_kept_for_twinrun = 128 << 10;

/// A loop over plain or volatile memory has no step in it, and may be waiting for another thread.
void yield_if_spinning(Interception& from) {
  Thread& self = from.thread();
  const std::uint64_t activity = self.progress + self.new_accesses;
  const bool is_idle = std::exchange(self.activity_at_check, activity) == activity && !from.run().has_one_task();
  if (self.unsteered != 0 || self.unwatched != 0) return;
  if (++self.checks_since_step != most_checks_between_steps && !is_idle) return;
  from.run().remarks.has_paused_a_spin |= is_idle;
  yield_step(from);
}

[[gnu::noinline]] void check_and_keep(Caller caller, const void* address, std::size_t size, AccessKind kind) {
  Interception from(caller);
  if (!from) return;
  Thread& self = from.thread();
  if (self.accesses_before_check == 0) {
    // Racing accesses are steps each time, so then none may take the quick way.
    self.accesses_before_check = from.run().process.racing.empty() ? accesses_between_checks : 1;
    if (self.accesses_before_check > 1 || ++self.slow_accesses % accesses_between_checks == 0) yield_if_spinning(from);
    if (self.accesses_before_check == 1) step_if_racing(from, address, kind);
    if (size <= 8 && self.shadow.has_seen(self.clock, reinterpret_cast<std::uintptr_t>(address), size, kind)) return;
  }
  ++self.new_accesses;
  from.access(address, size, kind);
}

[[gnu::noinline]] void keep(Thread& self, CodeAddress returns_to, std::uintptr_t address, std::size_t size,
                            AccessKind kind) {
  if (self.unwatched != 0) return;
  const RunningAs twinrun(nullptr);
  ++self.new_accesses;
  self.run.races.accessor = &self;
  self.shadow.access(self.clock, address, size, kind, self.calls.site_at(returns_to, self.run.process.sites));
}

[[gnu::always_inline]] inline void on_access(const void* pointer, std::size_t size, AccessKind kind) {
  Thread* self = running;
  if (!self) return;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (kind == AccessKind::write && !self->stack.contains(address)) ++self->progress;
  if (--self->accesses_before_check == 0) [[unlikely]]
    return check_and_keep(Caller::here(), pointer, size, kind);
  if (size <= 8 && self->shadow.has_seen(self->clock, address, size, kind)) return;
  keep(*self, Caller::here().returns_to, address, size, kind);
}

}  // namespace

constinit bool has_instrumented_code = false;

void step_if_racing(Interception& from, const void* address, AccessKind kind) {
  ControlledRun& run = from.run();
  if (run.process.racing.empty() || from.thread().unwatched != 0) return;
  // The detector does not keep an access that repeats an earlier one, so it is known only by its variable.
  const bool has_raced = run.racing_variables.find(address) != nullptr;
  if (!has_raced && !run.process.racing.contains(from.caller.outside_standard_library().returns_to)) return;
  const Op op = kind == AccessKind::read ? Op::load : kind == AccessKind::free ? Op::release : Op::store;
  Operation racing(from, op, &from.variable_at(address));
  racing.step();
  racing.record([&] { return kind == AccessKind::free ? "freed" : ""; });
}

extern "C" {

void __tsan_init() { has_instrumented_code = true; }

void __tsan_func_entry(void* returns_to) {
  if (Thread* self = running) {
    const RunningAs twinrun(nullptr);
    if (Caller::here().stack_pointer - self->stack.start < stack_kept_for_twinrun) [[unlikely]]
      overflow_stack(*self);
    self->calls.enter(reinterpret_cast<CodeAddress>(returns_to));
  }
}

void __tsan_func_exit() {
  if (Thread* self = running) self->calls.leave();
}

#define ACCESS_HOOKS(prefix, size)                                                                      \
  void __tsan_##prefix##read##size(const void* address) { on_access(address, size, AccessKind::read); } \
  void __tsan_##prefix##write##size(const void* address) { on_access(address, size, AccessKind::write); }

ACCESS_HOOKS(, 1)
ACCESS_HOOKS(, 2)
ACCESS_HOOKS(, 4)
ACCESS_HOOKS(, 8)
ACCESS_HOOKS(, 16)
ACCESS_HOOKS(unaligned_, 2)
ACCESS_HOOKS(unaligned_, 4)
ACCESS_HOOKS(unaligned_, 8)
ACCESS_HOOKS(unaligned_, 16)

void __tsan_read_range(const void* address, std::size_t size) { on_access(address, size, AccessKind::read); }
void __tsan_write_range(const void* address, std::size_t size) { on_access(address, size, AccessKind::write); }

void __tsan_vptr_read(void** pointer) { on_access(static_cast<void*>(pointer), sizeof *pointer, AccessKind::read); }
// The most derived destructor stores what is there already, and may then stop the threads that call the object.
void __tsan_vptr_update(void** pointer, void* value) {
  if (*pointer != value) on_access(static_cast<void*>(pointer), sizeof *pointer, AccessKind::write);
}

// See <twinrun/detail/unwatched.hpp>.
void twinrun_change_unwatched(int by) noexcept {
  // A job whose constructor throws ends what it never began.
  if (Thread* self = running; self && (by > 0 || self->unwatched != 0)) self->unwatched += by;
}

}  // extern "C"

}  // namespace twinrun::plain
