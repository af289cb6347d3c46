// A task of a crowd has left the caches by its next turn, and would miss one line after another. These ask for the
// lines at once. An address that is not mapped does no harm.
#pragma once

#include <cstddef>
#include <cstdint>

#include <twinrun/core/task_record.hpp>

namespace twinrun::detail {

inline void prefetch_around(const void* address, std::size_t bytes_below, std::size_t bytes_above) {
  constexpr std::size_t cache_line = 64;
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(address) - bytes_below;
  for (std::size_t at = 0; at < bytes_below + bytes_above; at += cache_line) {
    __builtin_prefetch(reinterpret_cast<const void*>(start + at));
  }
}

/// For a task that stands in `frame`.
inline void prefetch_task(const TaskRecord& task, const void* frame) {
  prefetch_around(frame, 256, 1280);
  prefetch_around(&task, 0, sizeof task);
}

/// For a task that begins in `frame`.
inline void prefetch_first_frames(const void* frame) { prefetch_around(frame, 1536, 0); }

}  // namespace twinrun::detail
