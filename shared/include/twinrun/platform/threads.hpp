// What the system offers a runtime that gives each task a thread.
#pragma once

#include <cstddef>

namespace twinrun::detail {

/// How much of its stack a thread uses before its first frame.
std::size_t thread_overhead();

/// Names the calling thread in a debugger's list of threads.
void name_thread(const char* name);

}  // namespace twinrun::detail
