#pragma once

#include <chrono>

namespace twinrun::detail {

/// Rounds up, so that a wait is never short, and clamps to the range from zero to some 285 years.
template <class Rep, class Period>
constexpr std::chrono::nanoseconds saturate(std::chrono::duration<Rep, Period> duration) {
  constexpr double longest = 9e18;
  const double count = std::chrono::duration<double, std::nano>(duration).count();
  if (count >= longest) return std::chrono::nanoseconds::max();
  if (count > 0) return std::chrono::ceil<std::chrono::nanoseconds>(duration);
  return std::chrono::nanoseconds::zero();
}

}  // namespace twinrun::detail
