#include "remarks.hpp"

namespace twinrun::plain {

void Remarks::add_to(trace::Execution& execution, bool is_whole_program) const {
  const auto say = [&](const std::string& sentence) {
    if (!execution.remark.empty() && !execution.remark.ends_with('\n')) execution.remark += '\n';
    execution.remark += sentence;
  };
  if (execution.outcome.verdict != Verdict::pass) {
    if (has_paused_a_spin && !execution.events.empty()) {
      say("twinrun makes a thread that spins give way, which shows as `yield()` or `timer fires` in its loop.");
    }
    if (execution.outcome.verdict != Verdict::deadlock) return;
    for (const std::string& sentence : abandoned) say(sentence);
    return;
  }
  if (has_patient_timer) {
    say(std::string("No sleep or timeout ended early, while another thread still had work to do; ") +
        (is_whole_program ? "--racing-timers" : "--racing-timers or Search::racing_timers") + " tries that too.");
  }
  if (may_hide_weak_swap) {
    say("No weak compare-and-swap failed spuriously, since clang compiles it as a strong one; build with GCC to try "
        "that.");
  }
}

}  // namespace twinrun::plain
