// What can be learnt of the code that has called an intercepted function.
#pragma once

#include <cstdint>

#include <twinrun/platform/call_stack.hpp>

namespace twinrun::plain {

/// The default stands for no caller: twinrun acts for the program, as at the end of a thread.
struct Caller {
  detail::CodeAddress returns_to = 1;
  std::uintptr_t stack_pointer = 0;  ///< As it was before the call.

  /// The caller of the function into which this is inlined.
  [[gnu::always_inline]] static inline Caller here() {
    return {reinterpret_cast<detail::CodeAddress>(__builtin_return_address(0)),
            reinterpret_cast<std::uintptr_t>(__builtin_dwarf_cfa())};
  }

  /// The first caller that is not in the C++ library, whose functions do not report their calls.
  Caller outside_standard_library() const;
  /// A hash of its registers and of its stack up to `top`. If that comes back unchanged, so has the caller.
  std::uint64_t fingerprint(std::uintptr_t top) const;
};

}  // namespace twinrun::plain
