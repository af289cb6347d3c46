#include <twinrun/application/report_folder.hpp>
#include <twinrun/fuzz/fuzz.hpp>
#include <twinrun/gate/gate.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int gate_command(const Arguments& arguments, Console& console) {
  const application::ReportFolder out(arguments.out);
  gate::GateOptions options{.paths = arguments.paths,
                            .wave = arguments.wave,
                            .profile = arguments.profile,
                            .stages = arguments.words,
                            .seeds = arguments.seeds,
                            .shard = arguments.shard,
                            .fuzzer = fuzz::fuzzer()};
  if (!arguments.baseline.empty()) options.baseline = application::load_baseline(arguments.baseline);
  const application::Campaign campaign = gate::run_gate(options, out, context_of(arguments), progress_on(console));
  console.show(campaign.report);
  console.note("Report: " + (arguments.out / "index.html").string());
  return conclude(campaign, console);
}

}  // namespace twinrun::cli
