#pragma once

#include <cfenv>

namespace twinrun::detail {

/// `std::fegetround`. On x86-64 the C library's stalls the processor, for a fifth of all that a short task costs.
inline int rounding_mode() noexcept {
#ifdef __x86_64__
  constexpr unsigned shift_in_mxcsr = 3;
  return static_cast<int>(__builtin_ia32_stmxcsr() >> shift_in_mxcsr) & FE_TOWARDZERO;
#else
  return std::fegetround();
#endif
}

}  // namespace twinrun::detail
