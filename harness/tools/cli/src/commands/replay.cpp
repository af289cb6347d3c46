#include <twinrun/gate/errors.hpp>
#include <twinrun/gate/isolation.hpp>
#include <twinrun/gate/replays.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {
namespace {

gate::SavedReplay load_with_hint(const Arguments& arguments) try {
  return gate::SavedReplay::load(arguments.file, arguments.limits);
} catch (const gate::InputError& error) {
  const std::string file = arguments.file;
  std::string hint;
  if (file.starts_with("tr1.")) hint = "\nA token replays a C++ test: run that program with TWINRUN_REPLAY=TOKEN.";
  if (file.ends_with(".twin")) hint = "\nTo find a scenario's failure and save its replay, use: twinrun explore FILE";
  throw gate::InputError(error.what() + hint);
}

}  // namespace

int replay_command(const Arguments& arguments, Console& console) {
  const gate::SavedReplay saved = load_with_hint(arguments);
  const gate::Context context = context_of(arguments);
  std::vector runtimes(gate::both_runtimes.begin(), gate::both_runtimes.end());
  if (!arguments.runtime.empty()) runtimes = {arguments.runtime == "p1" ? Runtime::p1 : Runtime::p2};
  const auto ended = gate::isolated(
      [&](workers::Pulse& pulse) { return reports::pack(gate::run_replay(saved, runtimes, context, pulse)); },
      gate::name_of(arguments.file), context);

  reports::ReplayResult result;
  if (ended) {
    result = reports::unpack<reports::ReplayResult>(*ended).value();
  } else {
    result = {.verdict = ended.error().verdict, .recorded = saved.replay.verdict, .failure = ended.error()};
    result.reproduced = result.verdict == result.recorded;
  }
  save_trace(result.execution, arguments.trace);
  console.show(result);
  return result.verdict == Verdict::pass && result.failure ? failure_found : exit_status_of(result.verdict);
}

}  // namespace twinrun::cli
