// Has the linker refuse a file that was compiled with another sanitizer than the library. ASan and TSan raise false
// alarms unless the library tells them of each stack switch, and TSan must also see the atomics of inline functions.
// UBSan and LeakSanitizer keep no such state, so they mix freely.
#pragma once

#include <twinrun/platform/sanitizers.hpp>

// The name is the message, as the linker prints it for an undefined reference.
#if TWINRUN_ASAN
#define TWINRUN_SAME_SANITIZER twinrun_must_be_built_with_the_address_sanitizer_as_this_file_is
#elif TWINRUN_TSAN
#define TWINRUN_SAME_SANITIZER twinrun_must_be_built_with_the_thread_sanitizer_as_this_file_is
#elif TWINRUN_HAS_FEATURE(memory_sanitizer)
#define TWINRUN_SAME_SANITIZER twinrun_must_be_built_with_the_memory_sanitizer_as_this_file_is
#elif defined(__SANITIZE_HWADDRESS__) || TWINRUN_HAS_FEATURE(hwaddress_sanitizer)
#define TWINRUN_SAME_SANITIZER twinrun_must_be_built_with_the_hwaddress_sanitizer_as_this_file_is
#else
#define TWINRUN_SAME_SANITIZER twinrun_was_built_with_a_sanitizer_so_this_file_must_be_too
#endif

namespace twinrun::detail {

/// The library defines only the one for its own build.
extern "C" void TWINRUN_SAME_SANITIZER();

/// The linker keeps a constructor even when it drops unused sections.
[[gnu::constructor]] static void require_same_sanitizer() { TWINRUN_SAME_SANITIZER(); }

}  // namespace twinrun::detail
