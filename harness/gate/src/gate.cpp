#include <utility>

#include <twinrun/application/helper.hpp>
#include <twinrun/gate/baseline.hpp>
#include <twinrun/gate/gate.hpp>
#include <twinrun/storage/files.hpp>
#include <twinrun/workers/memory_file.hpp>

#include "plan.hpp"

namespace twinrun::gate {
namespace {

/// Rewrites the reports as results arrive, but spends at most a twentieth of the time on it.
class ReportKeeper {
 public:
  ReportKeeper(const GateOptions& options, const storage::ReportFolder& out) : options_(options), out_(out) {}

  void write_unfinished(const reports::Report& report) {
    const auto now = std::chrono::steady_clock::now();
    if (report.finished + report.errors.size() == written_ || now < next_) return;
    reports::Report snapshot = report;
    snapshot.incomplete = "it is still running, or was killed";
    sort_results(snapshot);
    write(snapshot);
    written_ = report.finished + report.errors.size();
    next_ = now + 20 * (std::chrono::steady_clock::now() - now);
  }

  void write(reports::Report& report) const {
    if (options_.baseline) report.changes = changes_since(*options_.baseline, report);
    out_.write(report);
  }

 private:
  const GateOptions& options_;
  const storage::ReportFolder& out_;
  std::optional<std::uint64_t> written_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace

application::Campaign run_gate(const GateOptions& options, const storage::ReportFolder& out,
                               application::Context context, const application::Observer& observe) {
  context.replay_folder /= storage::failures_folder;
  reports::Report report{.release = std::string(storage::release()),
                         .wave = options.wave,
                         .profile = options.profile,
                         .shard = options.shard,
                         .started = storage::utc_now(),
                         .mutant = context.mutant};

  // A planted fault runs lines that the shipped code does not, and users' tests run none in the helper.
  const workers::MemoryFile marks;
  if (options.paths.empty() && context.mutant.empty()) context.marks = marks.path();

  Plan plan = plan_of(options, out.path(), context);
  const std::uint64_t total = plan.pieces.size() + plan.fuzz_cases;
  std::uint64_t next = options.shard.index - 1;
  const auto share = [&](const reports::Report& so_far) -> std::optional<application::Piece> {
    while (next < plan.pieces.size() && plan.pieces[next].is_needless && plan.pieces[next].is_needless(so_far))
      next += options.shard.count;
    const std::uint64_t at = std::exchange(next, next + options.shard.count);
    if (at < plan.pieces.size()) return std::move(plan.pieces[at]);
    if (at >= total || application::has_fuzzed_enough(so_far)) return std::nullopt;
    return options.fuzzer(plan.seed, at - plan.pieces.size(), context);
  };
  report.seed = plan.seed;
  report.plan = plan.digest;
  report.planned = (total + options.shard.count - options.shard.index) / options.shard.count;

  ReportKeeper keeper(options, out);
  keeper.write_unfinished(report);
  application::Campaign campaign = application::run_pieces(
      std::move(report), share, context, [&](const reports::Report& so_far, const std::string& current) {
        keeper.write_unfinished(so_far);
        if (observe) observe(so_far, current);
      });
  if (marks.size() != 0 && campaign.interruption == 0) campaign.report.reach = application::reach_of(context);
  keeper.write(campaign.report);
  return campaign;
}

}  // namespace twinrun::gate
