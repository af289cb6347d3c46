#include "work.hpp"

#include <fmt/format.h>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/paths.hpp>
#include <twinrun/reports/formats.hpp>
#include <twinrun/reports/shell.hpp>
#include <twinrun/storage/files.hpp>
#include <twinrun/workers/pool.hpp>

#include "exit_status.hpp"

namespace twinrun::cli {

application::Context context_of(const Arguments& arguments) {
  if (arguments.out.empty()) throw application::InputError("--out needs a folder's name");
  application::Context context{.installation = application::Installation::of_this_process(),
                               .limits = arguments.limits,
                               .replay_folder = std::filesystem::absolute(arguments.out).lexically_normal(),
                               .mutant = arguments.mutant,
                               .jobs = arguments.jobs.value_or(workers::available_cores()),
                               .forks = !arguments.no_fork,
                               .relative_commands = true,
                               .programs = arguments.programs};
  if (arguments.hang_after) context.patience = workers::Seconds(*arguments.hang_after);
  return context;
}

application::ProgramHunt program_hunt_of(const Arguments& arguments, std::uint64_t default_runs, Console& console) {
  return {.path = arguments.file,
          .arguments = arguments.words,
          .test = arguments.test,
          .strategy = arguments.strategy,
          .runs = arguments.runs.value_or(default_runs),
          .seed = arguments.seed.value_or(0),
          .on_progress = [&console](double share, const std::string& test) { console.progress(share, test); }};
}

void refuse_program_options(const Arguments& arguments) {
  if (!arguments.words.empty()) {
    throw application::InputError("not expected: " + reports::shell_command(arguments.words));
  }
  const application::ProgramOptions& options = arguments.programs;
  for (const auto& [is_given, flag] : {std::pair{!arguments.test.empty(), "--test"},
                                       {options.no_races, "--no-races"},
                                       {!options.memory_model.empty(), "--memory-model"},
                                       {!options.suppressions.empty(), "--suppressions"},
                                       {options.step_limit != 0, "--step-limit"},
                                       {options.racing_timers, "--racing-timers"}}) {
    if (is_given) throw application::InputError(fmt::format("{} is for a program, not a scenario", flag));
  }
}

application::Observer progress_on(Console& console) {
  return [&console](const reports::Report& report, const std::string& current) {
    const std::size_t failures = reports::failures_of(report).size();
    console.progress(1.0 * report.finished / std::max<std::uint64_t>(report.planned, 1),
                     fmt::format("{}/{}{}  {}", report.finished, report.planned,
                                 failures == 0 ? "" : fmt::format(", {} failed", failures), current));
  };
}

application::Campaign run_all(std::vector<application::Piece> pieces, const application::Context& context,
                              Console& console) {
  reports::Report plan{.planned = pieces.size()};
  return application::run_pieces(std::move(plan), application::each_of(std::move(pieces)), context,
                                 progress_on(console));
}

void save_trace(const trace::Execution& execution, const std::filesystem::path& path) {
  if (path.empty()) return;
  storage::write_file(
      path, application::has_suffix(path, ".json") ? reports::to_perfetto(execution) : to_string(execution.events));
}

int conclude(const application::Campaign& campaign, Console& console) {
  for (const std::string& error : campaign.report.errors) console.note("twinrun: " + error);
  if (campaign.interruption != 0) throw application::Interrupted{campaign.interruption};
  return exit_status_of(campaign.report);
}

}  // namespace twinrun::cli
