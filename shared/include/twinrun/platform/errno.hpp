// A task may come back from any operation on another thread. The C library declares that the address of `errno` never
// changes, so the compiler would go on using that of the thread which the task has left. This header takes that back.
#pragma once

#include <cerrno>

#ifndef __EMSCRIPTEN__  // which has one thread

namespace twinrun::detail {

/// The compiler cannot see what this calls, so it asks anew each time.
inline int* errno_address() noexcept {
  using Locate = int* (*)() noexcept;
  static const volatile Locate locate = __errno_location;
  return locate();
}

}  // namespace twinrun::detail

#undef errno
#define errno (*::twinrun::detail::errno_address())

// For inline code that was read before the macro above, such as std::stoi. This definition is only ever inlined.
extern "C" {
[[gnu::gnu_inline, gnu::always_inline]] extern inline int* __errno_location() noexcept {
  return twinrun::detail::errno_address();
}
}

#endif
