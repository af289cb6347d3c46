#include <twinrun/platform/context.hpp>
#include <twinrun/platform/exceptions.hpp>

#include "tsan_ignores.hpp"

namespace twinrun::detail {

// Not inlined, or the caller could keep the state's address from before a switch.
[[gnu::noinline]] TWINRUN_UNWATCHED void forget_exceptions() noexcept { *context::ExceptionState::of_thread() = {}; }

void drop_shared_exception(std::exception_ptr& exception) noexcept {
  [[maybe_unused]] const TsanIgnores ignores;
  exception = nullptr;
}

}  // namespace twinrun::detail
