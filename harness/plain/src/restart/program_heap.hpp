// Which allocations belong to the program, and so are undone after each execution.
#pragma once

#include "heap.hpp"

namespace twinrun::plain {

/// Whether this process is to run its program many times over. That is settled before its first allocation.
bool restarts_program() noexcept;

/// Until this is called, a process that restarts its program is loading it, and its libraries' constructors allocate.
void finish_loading();
bool is_loading() noexcept;
Heap& program_heap() noexcept;

/// A thread is being started that twinrun does not control. While the program is loaded, it would outlive every
/// execution.
void note_free_thread() noexcept;
bool has_free_thread();

}  // namespace twinrun::plain
