#pragma once

#include <cstddef>

#include <twinrun/location.hpp>
#include <twinrun/task.hpp>

namespace twinrun {

/// Lets other tasks run.
void yield(Location where = {});

/// A number from 0 to `n` - 1, which a search steers like a scheduling choice. The program must be right for any
/// answers, even if they are all the same.
std::size_t choose(std::size_t n, Location where = {});

/// A uniformly random number from 0 to `n` - 1, for jitter, back-off and the like. It is seeded and replayed, but never
/// steered. It is not for secrets.
std::size_t random(std::size_t n, Location where = {});

/// Moves this task to one of the run's `Config::domains`.
void roam(unsigned domain, Location where = {});
unsigned current_domain();

/// Applies from this task's next turn on P2.
void set_priority(Priority priority);
/// Lengthens this task's present turn on P2. A turn has 64 units, and an operation costs 1 to 3.
void grant_budget(unsigned units);

}  // namespace twinrun
