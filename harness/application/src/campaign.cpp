#include <fmt/format.h>

#include <twinrun/application/campaign.hpp>
#include <twinrun/application/isolation.hpp>
#include <twinrun/reports/json.hpp>
#include <twinrun/workers/pool.hpp>

namespace twinrun::application {
namespace {

void record(const Piece& piece, const workers::Ended& ended, reports::Report& report) {
  using enum workers::Ended::How;
  if (ended.how == threw || ended.how == killed) {
    report.errors.push_back(fmt::format("{}: {}{}", piece.name, ended.how == killed ? "its worker " : "", ended.cause));
    return;
  }
  add_results(report, ended.how == finished ? reports::unpack<reports::Report>(ended.output).value()
                                            : piece.blame(failure_of(ended, piece.name)));
  ++report.finished;
}

}  // namespace

PieceSource each_of(std::vector<Piece> pieces) {
  return [pieces = std::move(pieces), next = std::size_t{0}](const reports::Report& /*so_far*/) mutable {
    return next < pieces.size() ? std::optional(std::move(pieces[next++])) : std::nullopt;
  };
}

bool has_fuzzed_enough(const reports::Report& report) { return report.fuzz.failures.size() >= 5; }

Campaign run_pieces(reports::Report report, const PieceSource& source, const Context& context,
                    const Observer& observe) {
  const auto started = std::chrono::steady_clock::now();
  const auto read_clock = [&] {
    report.seconds = workers::Seconds(std::chrono::steady_clock::now() - started).count();
  };
  workers::Pool pool(context.jobs);
  std::string current;
  const std::function<bool()> start_next = [&] {
    const std::optional<Piece> piece = source(report);
    if (!piece) return false;
    current = piece->name;
    pool.add({[work = piece->work](workers::Heartbeat& heartbeat) { return reports::pack(work(heartbeat)); },
              context.patience},
             [&, piece](const workers::Ended& ended) {
               record(*piece, ended, report);
               start_next();
             });
    return true;
  };
  for (unsigned busy = 0; busy < context.jobs && start_next();) ++busy;
  pool.run([&] {
    read_clock();
    if (observe) observe(report, current);
  });

  read_clock();
  sort_results(report);
  if (pool.interruption() != 0) report.incomplete = "it was interrupted";
  return {std::move(report), pool.interruption()};
}

}  // namespace twinrun::application
