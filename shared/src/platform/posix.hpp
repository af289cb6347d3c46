#pragma once

#include <cerrno>
#include <chrono>
#include <ctime>
#include <system_error>

#include <twinrun/platform/sanitizers.hpp>

namespace twinrun::detail {

inline timespec to_timespec(std::chrono::nanoseconds duration) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(duration);
  return {.tv_sec = seconds.count(), .tv_nsec = (duration - seconds).count()};
}

/// `errno`. Not inlined, or the caller could keep its address from before a wait, when the task was on another thread.
[[gnu::noinline]] TWINRUN_UNWATCHED inline std::error_code last_error() noexcept {
  return {errno, std::generic_category()};
}

[[noreturn, gnu::noinline]] inline void throw_errno(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace twinrun::detail
