// In a program that `twinrun c++` has built, the API's templates are instrumented like the rest. But twinrun orders
// what they do with values in transit, in code that is not. These keep that from the race detector. Elsewhere they are
// nothing.
#pragma once

#ifdef TWINRUN_INSTRUMENTED
extern "C" {
void twinrun_change_unwatched(int by) noexcept;
/// A program that has this starts its own runs, so its `main` is left to run free.
[[gnu::used, gnu::visibility("default")]] inline const char twinrun_program_uses_api = 1;
}
#endif

namespace twinrun::detail {

[[gnu::always_inline]] inline void change_unwatched([[maybe_unused]] int by) noexcept {
#ifdef TWINRUN_INSTRUMENTED
  twinrun_change_unwatched(by);
#endif
}

struct Unwatched {
  [[gnu::always_inline]] Unwatched() noexcept { change_unwatched(1); }
  [[gnu::always_inline]] ~Unwatched() { change_unwatched(-1); }
  Unwatched(const Unwatched&) = delete;
  Unwatched& operator=(const Unwatched&) = delete;
};

}  // namespace twinrun::detail
