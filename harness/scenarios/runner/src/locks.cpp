// Takes and releases locks, and keeps the list of those that a task holds.
#include <algorithm>
#include <iterator>

#include "interpreter.hpp"

namespace twinrun::runner {
namespace {

/// Calls `use` with the mutex or the read-write lock that `value` is.
template <class Use>
Flow with_either_lock(const Value& value, std::uint32_t line, Use use) {
  if (auto* const* mutex = std::get_if<ObjectOf<RawMutex>*>(&value)) return use((*mutex)->primitive);
  if (auto* const* rwlock = std::get_if<ObjectOf<RawRwLock>*>(&value)) return use((*rwlock)->primitive);
  panic_at_kind("a mutex or a read-write lock", value, line);
}

}  // namespace

Flow Interpreter::lock(const Hold& hold, Location where) {
  Flow flow;
  if (hold.shared) {
    auto& rwlock = primitive_in<RawRwLock>(hold.lock, where.line);
    flow = step(Op::read_lock, hold.lock, Unset(), where, [&] { return valueless(rwlock.read_lock(where)); });
  } else {
    flow = with_either_lock(hold.lock, where.line, [&](auto& either) {
      return step(Op::lock, hold.lock, Unset(), where, [&] { return valueless(either.lock(where)); });
    });
  }
  if (flow.is(Flow::Kind::finished)) keep(hold);
  return flow;
}

Flow Interpreter::unlock(const Hold& hold, Location where) {
  const auto latest = std::find(task_.holds.rbegin(), task_.holds.rend(), hold);
  if (latest != task_.holds.rend()) task_.holds.erase(std::next(latest).base());
  if (hold.shared) {
    auto& rwlock = primitive_in<RawRwLock>(hold.lock, where.line);
    return step(Op::read_unlock, hold.lock, Unset(), where, [&] { return rwlock.read_unlock(where), valueless(); });
  }
  return with_either_lock(hold.lock, where.line, [&](auto& either) {
    return step(Op::unlock, hold.lock, Unset(), where, [&] { return either.unlock(where), valueless(); });
  });
}

void Interpreter::keep(const Hold& hold) {
  become_resident();
  task_.holds.push_back(hold);
}

void Interpreter::release_holds() noexcept {
  while (!task_.holds.empty()) {
    const Hold latest = task_.holds.back();
    try {
      unlock(latest, location_of({}));
    } catch (...) {
      // Only a faulty runtime refuses this unlock. The trace and the log show that, so the oracle will object.
      return;
    }
  }
}

}  // namespace twinrun::runner
