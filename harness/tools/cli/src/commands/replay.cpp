#include <twinrun/application/errors.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/application/paths.hpp>
#include <twinrun/application/replays.hpp>
#include <twinrun/launch/runtimes.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {
namespace {

application::SavedReplay load_with_hint(const Arguments& arguments, const application::Context& context) try {
  return application::SavedReplay::load(arguments.file, context, arguments.program);
} catch (const application::InputError& error) {
  const std::string file = arguments.file;
  std::string hint;
  if (file.starts_with("tr1.")) hint = "\nA token replays a C++ test: run that program with TWINRUN_REPLAY=TOKEN.";
  if (application::has_suffix(file, ".twin"))
    hint = "\nTo find a scenario's failure and save its replay, use: twinrun explore FILE";
  throw application::InputError(error.what() + hint);
}

}  // namespace

int replay_command(const Arguments& arguments, Console& console) {
  const application::Context context = context_of(arguments);
  const application::SavedReplay saved = load_with_hint(arguments, context);
  std::vector runtimes(application::both_runtimes.begin(), application::both_runtimes.end());
  if (!arguments.runtime.empty()) runtimes = {launch::find_runtime(arguments.runtime).value()};
  const auto ended = application::isolated(
      [&](workers::Heartbeat& heartbeat) {
        return reports::pack(application::run_replay(saved, runtimes, context, heartbeat));
      },
      application::name_of(arguments.file), context);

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
