#include <array>
#include <ctime>
#include <utility>

#include <twinrun/gate/baseline.hpp>
#include <twinrun/gate/gate.hpp>

#include "plan.hpp"

namespace twinrun::gate {
namespace {

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

/// Rewrites the reports as results arrive, but spends at most a twentieth of the time on it.
class ReportKeeper {
 public:
  ReportKeeper(const GateOptions& options, const application::ReportFolder& out) : options_(options), out_(out) {}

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
  const application::ReportFolder& out_;
  std::optional<std::uint64_t> written_;
  std::chrono::steady_clock::time_point next_;
};

}  // namespace

application::Campaign run_gate(const GateOptions& options, const application::ReportFolder& out,
                               application::Context context, const application::Observer& observe) {
  context.replay_folder /= application::failures_folder;
  reports::Report report{.release = std::string(application::release()),
                         .wave = options.wave,
                         .profile = options.profile,
                         .shard = options.shard,
                         .started = utc_now(),
                         .mutant = context.mutant};

  Plan plan = plan_of(options, out.path(), context);
  const std::uint64_t total = plan.pieces.size() + plan.fuzz_cases;
  std::uint64_t next = options.shard.index - 1;
  const auto share = [&](const reports::Report& so_far) -> std::optional<application::Piece> {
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
  keeper.write(campaign.report);
  return campaign;
}

}  // namespace twinrun::gate
