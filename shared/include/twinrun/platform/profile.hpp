// How the web differs from Linux, for the portable code that has to know. Its own platform is in p2_coroutine/web.
#pragma once

#include <cstddef>

namespace twinrun::detail {

#ifdef __EMSCRIPTEN__

inline constexpr bool has_threads = false;
/// Ten thousand of these fit in the 4 GiB that WebAssembly can address.
inline constexpr std::size_t default_stack_size = 256 << 10;
/// Gives the event loop a turn, if it has waited for some milliseconds.
void let_host_run() noexcept;

#else

inline constexpr bool has_threads = true;
inline constexpr std::size_t default_stack_size = 1 << 20;
inline void let_host_run() noexcept {}

#endif

}  // namespace twinrun::detail
