#include <twinrun/certify/certify.hpp>
#include <twinrun/fuzz/fuzz.hpp>
#include <twinrun/gate/gate.hpp>
#include <twinrun/storage/report_folder.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

namespace {

application::Certifier certifier_of(const Arguments& arguments, std::vector<std::string> only) {
  certify::CertifyOptions options{
      .programs = arguments.runtime_programs, .only = std::move(only), .seed = arguments.seed};
  if (arguments.hang_after) options.patience = workers::Seconds(*arguments.hang_after);
  return certify::certifier(options);
}

int run_and_report(gate::GateOptions options, const Arguments& arguments, Console& console) {
  const storage::ReportFolder out(arguments.out);
  options.wave = arguments.wave;
  options.profile = arguments.profile;
  options.shard = arguments.shard;
  if (!arguments.baseline.empty()) options.baseline = storage::load_baseline(arguments.baseline);
  const application::Campaign campaign = gate::run_gate(options, out, context_of(arguments), progress_on(console));
  console.show(campaign.report);
  console.note("Report: " + (arguments.out / "index.html").string());
  return conclude(campaign, console);
}

}  // namespace

int gate_command(const Arguments& arguments, Console& console) {
  return run_and_report({.paths = arguments.paths,
                         .stages = arguments.words,
                         .seeds = arguments.seeds,
                         .fuzzer = fuzz::fuzzer({.internals_runs = 5}),
                         .certifier = certifier_of(arguments, {})},
                        arguments, console);
}

int certify_command(const Arguments& arguments, Console& console) {
  return run_and_report({.stages = {"runtimes"}, .certifier = certifier_of(arguments, arguments.words)}, arguments,
                        console);
}

}  // namespace twinrun::cli
