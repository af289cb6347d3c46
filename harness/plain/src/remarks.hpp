// What a run notices along the way that its reader should know, beside its verdict.
#pragma once

#include <string>
#include <vector>

#include <twinrun/trace/execution.hpp>

namespace twinrun::plain {

struct Remarks {
  /// Gives a pass what the run left out, and a failure what explains its steps, a sentence to a line.
  void add_to(trace::Execution& execution, bool is_whole_program) const;

  bool has_patient_timer = false;      ///< A sleep or a timeout could not end while another thread was able to run.
  bool may_hide_weak_swap = false;     ///< A compare-and-swap that may be weak had no way to fail spuriously.
  bool has_paused_a_spin = false;      ///< The trace has timers or yields that are not the program's.
  std::vector<std::string> abandoned;  ///< A sentence for each lock that a thread held when it ended.
};

}  // namespace twinrun::plain
