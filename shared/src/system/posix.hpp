#pragma once

#include <cerrno>
#include <chrono>
#include <ctime>
#include <system_error>

namespace twinrun::detail {

inline timespec to_timespec(std::chrono::nanoseconds duration) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(duration);
  return {.tv_sec = seconds.count(), .tv_nsec = (duration - seconds).count()};
}

[[noreturn, gnu::noinline]] inline void throw_errno(const char* what) {
  throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace twinrun::detail
