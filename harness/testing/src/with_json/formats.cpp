#include <stdexcept>
#include <utility>

#include <twinrun/reports/json.hpp>
#include <twinrun/storage/replay_file.hpp>

#include "../stored.hpp"

namespace twinrun::detail {

SavedRun saved_run_in(std::string_view text, const std::string& file) try {
  storage::Replay replay = storage::parse_replay(text, file);
  if (!replay.test) throw std::invalid_argument("this is a replay of the scenario " + replay.file + ", not of a test");
  SavedRun saved{search::parse_token(replay.test->token), replay.test->name, replay.test->program.filename()};
  saved.token.schedule.events = std::move(replay.steps);
  return saved;
} catch (const storage::ReplayError& error) {
  throw std::invalid_argument(error.what());
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(file + ": " + error.what());
}

reports::CaseRequest request_in(std::string_view json) {
  auto request = reports::from_json<reports::CaseRequest>(json);
  if (!request) throw std::invalid_argument(request.error());
  return std::move(*request);
}

std::string as_json(const reports::CaseList& list) { return reports::to_json(list); }
std::string as_json(const reports::CaseResult& result) { return reports::to_json(result); }

}  // namespace twinrun::detail
