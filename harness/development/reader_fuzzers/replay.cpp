// Reads a replay, as a file and as a token, writes it, reads that again, and runs it.
#include <twinrun/explore/explore.hpp>
#include <twinrun/oracle/language.hpp>
#include <twinrun/search/token.hpp>

#include "target.hpp"

namespace twinrun::fuzzers {
namespace {

void try_token(std::string_view input) try { search::parse_token(input); } catch (const std::invalid_argument&) {
  return;
}

void try_running(const exploring::Replay& saved) try {
  exploring::replay(saved, {.limits = {.depth = 20, .tasks = 20, .steps = 300, .idle_steps = 200, .states = 100}});
} catch (const exploring::ReplayError&) {
  return;
} catch (const oracle::ScenarioError&) {
  return;
} catch (const oracle::LimitExceeded&) {
  return;
}

}  // namespace

void try_input(std::string_view input) {
  try_token(input);
  exploring::Replay saved;
  try {
    saved = exploring::parse_replay(input);
  } catch (const exploring::ReplayError&) {
    return;
  }
  const exploring::Replay again = exploring::parse_replay(to_json(saved));
  require(!again.edited && again.scenario == saved.scenario && again.steps == saved.steps,
          "a written replay reads back as the same");
  try_running(saved);
}

}  // namespace twinrun::fuzzers
