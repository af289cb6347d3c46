#pragma once

#ifdef __has_feature
#define TWINRUN_HAS_FEATURE(name) __has_feature(name)
#else
#define TWINRUN_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || TWINRUN_HAS_FEATURE(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define TWINRUN_ASAN 1
#else
#define TWINRUN_ASAN 0
#endif

#if (defined(__SANITIZE_THREAD__) || TWINRUN_HAS_FEATURE(thread_sanitizer)) && !defined(TWINRUN_INSTRUMENTED) && \
    !defined(TWINRUN_INTERNALS)
#include <sanitizer/tsan_interface.h>
#define TWINRUN_TSAN 1
/// For code that a worker and the tasks it runs share by turns. TSan takes each task for a thread of its own.
#define TWINRUN_UNWATCHED [[gnu::noinline]] __attribute__((no_sanitize("thread")))
#else
#define TWINRUN_TSAN 0
#define TWINRUN_UNWATCHED
#endif

namespace twinrun::detail {

inline constexpr bool under_asan = TWINRUN_ASAN;
inline constexpr bool under_tsan = TWINRUN_TSAN;

}  // namespace twinrun::detail
