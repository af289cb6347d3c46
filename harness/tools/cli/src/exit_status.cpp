#include "exit_status.hpp"

namespace twinrun::cli {

ExitStatus exit_status_of(Verdict verdict) {
  if (verdict == Verdict::pass) return all_held;
  return verdict == Verdict::inconclusive ? inconclusive : failure_found;
}

ExitStatus exit_status_of(const reports::Report& report) {
  const reports::Conclusion answer = reports::decide(report).answer;
  if (answer == reports::Conclusion::pass) return all_held;
  if (answer == reports::Conclusion::fail) return failure_found;
  return report.errors.empty() ? inconclusive : harness_failed;
}

}  // namespace twinrun::cli
