#include <twinrun/gate/isolation.hpp>
#include <twinrun/gate/replays.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int replay_command(const Arguments& arguments, Console& console) {
  const gate::SavedReplay saved = gate::SavedReplay::load(arguments.file, arguments.limits);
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
