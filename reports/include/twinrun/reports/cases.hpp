// The cases of a test program, as data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <twinrun/reports/failure.hpp>

namespace twinrun::reports {

/// Of a search of one case, or of a replay.
struct CaseResult {
  Verdict verdict = Verdict::pass;
  std::uint64_t runs = 0;    ///< Up to and including the one that failed.
  bool exhausted = false;    ///< Every schedule was tried.
  bool out_of_time = false;  ///< Its time limit ended the search.
  bool skipped = false;
  std::string note;  ///< What there is to say if there is no `failure`.
  std::optional<Failure> failure;
};

}  // namespace twinrun::reports
