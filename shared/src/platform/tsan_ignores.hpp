#pragma once

#include <twinrun/platform/sanitizers.hpp>

#if TWINRUN_TSAN
extern "C" {
void AnnotateIgnoreReadsBegin(const char* file, int line);
void AnnotateIgnoreReadsEnd(const char* file, int line);
}
#endif

namespace twinrun::detail {

/// While this lives, TSan ignores what the calling thread reads, writes and frees.
struct TsanIgnores {
#if TWINRUN_TSAN
  TsanIgnores() { AnnotateIgnoreReadsBegin(__FILE__, __LINE__); }
  ~TsanIgnores() { AnnotateIgnoreReadsEnd(__FILE__, __LINE__); }
  TsanIgnores(const TsanIgnores&) = delete;
  TsanIgnores& operator=(const TsanIgnores&) = delete;
#endif
};

}  // namespace twinrun::detail
