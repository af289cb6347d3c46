#include "work.hpp"

#include <fmt/format.h>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/paths.hpp>
#include <twinrun/reports/formats.hpp>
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
                               .relative_commands = true};
  if (arguments.hang_after) context.patience = workers::Seconds(*arguments.hang_after);
  return context;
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
