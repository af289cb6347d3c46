#include <twinrun/platform/context.hpp>
#include <twinrun/platform/exceptions.hpp>

namespace twinrun::detail {

// Not inlined, or the caller could keep the state's address from before a switch.
[[gnu::noinline]] TWINRUN_UNWATCHED void forget_exceptions() noexcept { *context::ExceptionState::of_thread() = {}; }

}  // namespace twinrun::detail
