#include <twinrun/fuzz/fuzz.hpp>
#include <twinrun/gate/gate.hpp>
#include <twinrun/storage/report_folder.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int gate_command(const Arguments& arguments, Console& console) {
  const storage::ReportFolder out(arguments.out);
  gate::GateOptions options{.paths = arguments.paths,
                            .wave = arguments.wave,
                            .profile = arguments.profile,
                            .stages = arguments.words,
                            .seeds = arguments.seeds,
                            .shard = arguments.shard,
                            .fuzzer = fuzz::fuzzer({.internals_runs = 5})};
  if (!arguments.baseline.empty()) options.baseline = storage::load_baseline(arguments.baseline);
  const application::Campaign campaign = gate::run_gate(options, out, context_of(arguments), progress_on(console));
  console.show(campaign.report);
  console.note("Report: " + (arguments.out / "index.html").string());
  return conclude(campaign, console);
}

}  // namespace twinrun::cli
