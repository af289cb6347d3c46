#pragma once

#include <atomic>

namespace twinrun::detail {

/// Set when a task of a seeded run starts a std::thread, if the program was linked through twinrun's CMake target.
inline constinit std::atomic<bool> task_has_started_thread = false;

}  // namespace twinrun::detail
