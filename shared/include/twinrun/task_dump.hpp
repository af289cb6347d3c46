// For a process that hangs. See docs/debugging.md.
#pragma once

#include <iosfwd>

namespace twinrun {

/// Lists every task of every run: its scope, what it waits for, who holds that, and its stack. The tasks go on
/// afterwards. Any thread or task may call this, but no signal handler, and under a seed it is no step.
void dump_tasks(std::ostream& out);
/// To standard error.
void dump_tasks();

/// From now on, a signal such as SIGUSR1 makes the process dump its tasks to standard error. A thread of its own does
/// that, so it works when no task can move. Panics if the signal cannot be caught.
void dump_tasks_on_signal(int signal);

}  // namespace twinrun
