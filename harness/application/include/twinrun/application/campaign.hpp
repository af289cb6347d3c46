// Runs pieces of work in worker processes, and gathers one report.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/application/context.hpp>
#include <twinrun/reports/report.hpp>

namespace twinrun::application {

struct Piece {
  std::string name;
  /// Runs in a worker, and gives a report that holds only this piece's results.
  std::function<reports::Report(workers::Heartbeat&)> work;
  /// Runs in the parent if the worker crashed or hung, and makes such a report of that failure.
  std::function<reports::Report(reports::Failure)> blame;
  /// Of its file, if it has one. Shards that read different files are not merged.
  std::string content;
  /// If set, it is asked just before the piece would start, whether enough has failed to leave it out.
  std::function<bool(const reports::Report& so_far)> is_needless{};
};

/// Asked for the next piece whenever a worker is free. Gives nothing after the last.
using PieceSource = std::function<std::optional<Piece>(const reports::Report& so_far)>;
PieceSource each_of(std::vector<Piece> pieces);

/// Makes case `index` of `seed` into a piece. <twinrun/fuzz/fuzz.hpp> has one.
using Fuzzer = std::function<Piece(std::uint64_t seed, std::uint64_t index, const Context&)>;

/// How much to do for each runtime that is certified.
struct CertifyEffort {
  std::uint64_t seed = 0;
  std::uint64_t depth = 1;  ///< Multiplies every count.
};
/// <twinrun/certify/certify.hpp> has one.
using Certifier = std::function<std::vector<Piece>(const CertifyEffort&, const Context&)>;
/// One fault can fail most generated cases, and each takes long to shrink, so after a few no more are started.
bool has_fuzzed_enough(const reports::Report& report);

/// Called after each result and several times a second, with the name of the piece that started last.
using Observer = std::function<void(const reports::Report&, const std::string& current)>;

struct Campaign {
  reports::Report report;
  int interruption = 0;  ///< The signal that stopped it.
};

/// `report` says what is planned, and takes the results.
Campaign run_pieces(reports::Report report, const PieceSource& source, const Context& context, const Observer& observe);

}  // namespace twinrun::application
