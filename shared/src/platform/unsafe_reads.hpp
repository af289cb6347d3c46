#pragma once

#include <twinrun/detail/function_ref.hpp>

#include "tsan_ignores.hpp"

namespace twinrun::detail {

/// While this lives, its thread reads what other threads own, with no help from them. TSan is told to let it, and a
/// read of memory that has gone can be given up. Only one may live at a time.
class UnsafeReads {
 public:
  UnsafeReads();
  ~UnsafeReads();
  UnsafeReads(const UnsafeReads&) = delete;
  UnsafeReads& operator=(const UnsafeReads&) = delete;

  /// Returns false if `read` faulted. Its frames are then dropped, so it must hold no lock where it can fault. Safe on
  /// any thread, and in a signal handler.
  static bool attempt(FunctionRef<void()> read);

 private:
  [[maybe_unused]] TsanIgnores ignores_;
};

}  // namespace twinrun::detail
