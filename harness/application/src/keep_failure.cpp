#include <twinrun/application/keep_failure.hpp>
#include <twinrun/application/replays.hpp>

namespace twinrun::application {
namespace {

void drop_early_events(reports::Failure& failure) {
  constexpr std::size_t most_events = 2'000;
  trace::Trace& events = failure.execution.events;
  if (failure.rejected_event && *failure.rejected_event < events.size()) events.resize(*failure.rejected_event + 1);
  if (events.size() <= most_events) return;
  const std::size_t dropped = events.size() - most_events;
  events.erase(events.begin(), events.end() - most_events);
  failure.dropped_events += dropped;
  if (failure.rejected_event) *failure.rejected_event -= dropped;
}

}  // namespace

void keep_failure(reports::Failure& failure, const oracle::Scenario& scenario, const std::string& name,
                  const Context& context, std::vector<std::string>& errors) {
  const trace::Execution& execution = failure.execution;
  // An output that was not expected is a failure of the check, though the execution passed.
  const Verdict verdict = failure.check == reports::Check::expect ? execution.outcome.verdict : failure.verdict;
  if (execution.events.empty() || failure.dropped_events != 0) return;
  const exploring::Replay replay = exploring::make_replay(scenario, execution.events, verdict, execution.message);
  drop_early_events(failure);
  try {
    save_replay(replay, name, failure, context);
  } catch (const std::system_error& error) {
    errors.emplace_back(error.what());
  }
}

}  // namespace twinrun::application
