#include <cxxabi.h>

#include <twinrun/platform/exceptions.hpp>
#include <twinrun/platform/sanitizers.hpp>

#include "tsan_ignores.hpp"

#ifdef _LIBCPPABI_VERSION
namespace __cxxabiv1 {
extern "C" void* __cxa_get_globals();  // libc++abi has it, and does not declare it.
}
#endif

namespace twinrun::detail {

ExceptionState* ExceptionState::of_thread() noexcept {
  return reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals());
}

// Not inlined, or the caller could keep the state's address from before a switch.
[[gnu::noinline]] TWINRUN_UNWATCHED void exchange_exceptions(ExceptionState& kept) noexcept {
  // Not std::swap, which TSan would watch wherever it is not inlined.
  ExceptionState& of_thread = *ExceptionState::of_thread();
  const ExceptionState before = of_thread;
  of_thread = kept;
  kept = before;
}

void forget_exceptions() noexcept {
  ExceptionState leaked;
  exchange_exceptions(leaked);
}

void drop_shared_exception(std::exception_ptr& exception) noexcept {
  [[maybe_unused]] const TsanIgnores ignores;
  exception = nullptr;
}

}  // namespace twinrun::detail
