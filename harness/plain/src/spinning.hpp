// A thread that comes back to an atomic access with the same registers and the same stack, having changed nothing and
// with nothing changed that it read, will go round in the same way until another thread acts. So it sleeps until then.
// That spares a search the schedules that differ only in how long a thread spins, of which there is no end.
#pragma once

#include "interception.hpp"

namespace twinrun::plain {

/// Before the step of an atomic access that reads. Returns whether to leave that step out: a loop that counts its
/// rounds may be run to its end at once, since no strategy would hold the other threads back for thousands of steps.
[[nodiscard]] bool wait_if_spinning(Interception& from, Operation& operation);
/// For a thread that says that it spins. It sleeps until an atomic that it has read since it last did anything changes.
void pause_spin(Interception& from);
/// After an access that saw the newest value, and left it as it was.
void note_read_without_effect(Thread& self, AtomicLocation& location);

}  // namespace twinrun::plain
