#include "atomic_operation.hpp"

#include <algorithm>

#include "spinning.hpp"

namespace twinrun::plain {
namespace {

AtomicValue value_at(const volatile void* address, std::size_t size) {
  AtomicValue value = 0;
  std::copy_n(static_cast<const volatile std::byte*>(address), size, reinterpret_cast<std::byte*>(&value));
  return value;
}

/// Makes the history agree with the memory, which may have been written in another way.
void catch_up(Interception& from, AtomicLocation& location, const volatile void* address, std::size_t size) {
  const AtomicValue present = value_at(address, size);
  const bool is_new = location.history.empty();
  if (!is_new && location.size == size && location.history.back().value == present) return;
  MemoryModel::start(location.history, present);
  location.history.back().released = from.run().at_thread_exits;
  location.size = size;
  ++location.version;
  // If no plain write was seen, it was an atomic one in code that is not instrumented. It may have released anything.
  if (!is_new && !from.thread().shadow.was_written_plainly(reinterpret_cast<std::uintptr_t>(address))) {
    location.history.back().released = from.run().everything_so_far();
  }
}

}  // namespace

std::string text_of(ControlledRun& run, AtomicValue value, std::size_t size) {
  const int unused_bits = 128 - 8 * static_cast<int>(std::max<std::size_t>(size, 4));
  __extension__ const __int128 number = static_cast<__int128>(value << unused_bits) >> unused_bits;
  if (number >= INT32_MIN && number <= INT32_MAX) return std::to_string(static_cast<int>(number));
  if (!run.is_whole_program()) return "@";
  auto known = std::ranges::find(run.large_values, value);
  constexpr std::size_t most_large_values = 1000;
  if (known == run.large_values.end() && run.large_values.size() == most_large_values) return "@";
  if (known == run.large_values.end()) known = run.large_values.insert(known, value);
  return '@' + std::to_string(known - run.large_values.begin() + 1);
}

AtomicValue access_atomic(Interception& from, AtomicLocation& location, const volatile void* address, std::size_t size,
                          AtomicAccess access) {
  ControlledRun& run = from.run();
  catch_up(from, location, address, size);
  access.site = from.site();
  access.is_before_threads = run.has_one_task();
  access.only_newest |= access.is_before_threads || from.thread().unsteered != 0 ||
                        run.process.sites.describe(access.site).is_in_atomic_wait;

  const bool was_strong = !run.memory->has_weak_accesses();
  const AtomicValue before = location.history.back().value;
  bool is_stale = false;
  bool has_written = false;
  const auto observe = [&](std::size_t position, bool writes) {
    is_stale = position + 1 < location.history.size();
    has_written = writes;
    if (run.traced && run.checks.weak_memory && !access.is_before_threads)
      run.stale_accesses.note(from, location, access, position, writes);
  };
  // The detector must see the access after what it acquires, and in the epoch that it releases.
  const auto check = [&] {
    from.access(address, size, has_written ? AccessKind::atomic_write : AccessKind::atomic_read);
  };
  const AtomicValue found = run.memory->perform(from.clock(), location.history, access, observe, check);

  if (was_strong && run.memory->has_weak_accesses()) run.controller().touch_everything();
  if (run.memory->has_left_some_out()) run.controller().note_sampling();
  const AtomicValue after = location.history.back().value;
  if (after == before && !is_stale) {
    note_read_without_effect(from.thread(), location);
    return found;
  }
  ++from.thread().progress;
  if (after == before) return found;
  std::copy_n(reinterpret_cast<const std::byte*>(&after), size,
              static_cast<volatile std::byte*>(const_cast<volatile void*>(address)));
  ++location.version;
  if (!location.spinners.empty()) wake_waiters(from, location.spinners);
  return found;
}

AtomicValue perform_atomic(Interception& from, Op op, const volatile void* address, std::size_t size,
                           AtomicAccess access) {
  AtomicLocation& location = from.atomic_at(address);
  Operation operation(from, op, &location);
  if (!access.reads || !wait_if_spinning(from, operation)) operation.step();
  const AtomicValue found = access_atomic(from, location, address, size, access);
  from.run().controller().leave_value(static_cast<std::int64_t>(location.history.back().value));
  operation.record([&] {
    if (op == Op::cas) return std::string(access.result(found) ? "1" : "0");
    return text_of(from.run(), op == Op::store ? *access.result(found) : found, size);
  });
  return found;
}

// A fence needs no step. The model lets it take any place among the others that the accesses around it allow.
void perform_fence(Interception& from, std::memory_order order) { from.run().memory->fence(from.clock(), order); }

}  // namespace twinrun::plain
