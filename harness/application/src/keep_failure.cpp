#include <twinrun/application/keep_failure.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/storage/failure_files.hpp>

namespace twinrun::application {

void keep_failure(reports::Failure& failure, const oracle::Scenario& scenario, const std::string& name,
                  const Context& context, std::vector<std::string>& errors) {
  constexpr std::size_t most_events = 2'000;
  const trace::Execution& execution = failure.execution;
  // An output that was not expected is a failure of the check, though the execution passed.
  const Verdict verdict = failure.check == reports::Check::expect ? execution.outcome.verdict : failure.verdict;
  if (execution.events.empty() || failure.dropped_events != 0) return;
  const exploring::Replay replay = exploring::make_replay(scenario, execution.events, verdict, execution.message);
  storage::drop_early_events(failure, most_events);
  try {
    save_replay(replay, name, failure, context);
  } catch (const std::system_error& error) {
    errors.emplace_back(error.what());
  }
}

}  // namespace twinrun::application
