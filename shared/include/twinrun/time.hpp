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

}  // namespace twinrun
