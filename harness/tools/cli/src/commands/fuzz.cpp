#include <fmt/format.h>

#include <utility>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/helper.hpp>
#include <twinrun/fuzz/fuzz.hpp>

#include "../work.hpp"
#include "commands.hpp"

namespace twinrun::cli {

int fuzz_command(const Arguments& arguments, Console& console) {
  const application::Context context = context_of(arguments);
  const fuzz::FuzzOptions options{arguments.runs.value_or(fuzz::FuzzOptions().internals_runs)};
  if (options.internals_runs == 0 && !context.mutant.empty())
    throw application::InputError("a mutant exists only in internals mode, which --runs 0 leaves out");
  // Without the helper or the mutant, every case would fail alike.
  if (options.internals_runs != 0) application::catalogue(context);
  const application::Fuzzer fuzzer = fuzz::fuzzer(options);
  const std::uint64_t cases = arguments.cases.value_or(arguments.time ? UINT64_MAX : 1'000);
  std::uint64_t next = arguments.shard.index - 1;
  const auto share_done = [&](const reports::Report& report) {
    return std::max(1.0 * next / cases, arguments.time ? report.seconds / *arguments.time : 0.0);
  };
  const auto source = [&](const reports::Report& report) -> std::optional<application::Piece> {
    if (share_done(report) >= 1 || application::has_fuzzed_enough(report)) return std::nullopt;
    return fuzzer(arguments.seed.value_or(0), std::exchange(next, next + arguments.shard.count), context);
  };
  const application::Campaign campaign =
      application::run_pieces({}, source, context, [&](const reports::Report& report, auto&) {
        console.progress(share_done(report),
                         fmt::format("{} cases, {} failed", report.fuzz.cases, report.fuzz.failures.size()));
      });
  console.show(campaign.report.fuzz);
  return conclude(campaign, console);
}

}  // namespace twinrun::cli
