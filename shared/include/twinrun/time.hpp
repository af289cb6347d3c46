#pragma once

#include <chrono>

#include <twinrun/detail/duration.hpp>
#include <twinrun/error.hpp>
#include <twinrun/location.hpp>

namespace twinrun {

namespace detail {
Result<> sleep_for(std::chrono::nanoseconds duration, Location where);
}

/// Monotonic time. It is virtual in seeded mode.
std::chrono::steady_clock::time_point now();

template <class Rep, class Period>
[[nodiscard]] Result<> sleep(std::chrono::duration<Rep, Period> duration, Location where = {}) {
  return detail::sleep_for(detail::saturate(duration), where);
}

/// Sleeps until `now()` has reached `deadline`. It is a cancellation point even if that has passed.
template <class Duration>
[[nodiscard]] Result<> sleep_until(std::chrono::time_point<std::chrono::steady_clock, Duration> deadline,
                                   Location where = {}) {
  return sleep(detail::saturate(deadline.time_since_epoch()) - now().time_since_epoch(), where);
}

}  // namespace twinrun
