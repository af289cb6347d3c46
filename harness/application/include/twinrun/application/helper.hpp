// What the gate asks of twinrun-internals, the helper that holds internals mode and the mutants:
//
//   twinrun-internals list
//       A line for each built-in case and each planted fault: `case NAME`, `mutant NAME`.
//   twinrun-internals internals [CASE|FILE.twin]... [--seed N] [--runs N] [--preemptions N] [--mutant NAME] --json
//       A std::vector<reports::InternalsResult>. With --stdin, the one file's text is read from standard input.
//       --replay TOKEN repeats one run, and --marks FILE marks there the code that runs.
//   twinrun-internals reach --marks FILE
//       A reports::Reach.
//   twinrun-internals mutants [NAME]... [--seed N] --json
//       A reports::MutantsResult. The name `baseline` runs with no fault switched on.
//
// The gate runs one name in each process, so that the work spreads over cores and shards.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/application/campaign.hpp>

namespace twinrun::application {

struct Catalogue {
  std::vector<std::string> cases;
  std::vector<std::string> mutants;
};

/// Asks the helper. Throws InputError if it has no such fault as `context.mutant`.
Catalogue catalogue(const Context& context);

struct InternalsRequest {
  std::string subject;  ///< A built-in case, or the absolute path of a scenario.
  std::uint64_t seed = 0;
  std::uint64_t runs = 0;
  std::optional<unsigned> preemptions{};  ///< Set: an exhaustive search within this bound.
  std::string source{};  ///< The text of a scenario that is in no file. `subject` is then only its name.
  std::string replay{};  ///< Set: only the run that a failure's command has named.
};

/// The helper's crash or hang is a failure in the result.
reports::InternalsResult run_internals(const InternalsRequest& request, const Context& context,
                                       workers::Heartbeat& heartbeat);
/// The `twinrun internals` that makes this request.
std::vector<std::string> command_for(const InternalsRequest& request, const Context& context);

/// What the calls with this context have reached so far.
reports::Reach reach_of(const Context& context);

Piece internals_piece(const std::string& name, const InternalsRequest& request, const Context& context);

/// One for each of `names`, after one that shows that their tests pass with no fault switched on.
std::vector<Piece> mutant_pieces(const std::vector<std::string>& names, std::uint64_t seed, bool shrinks,
                                 const Context& context);

}  // namespace twinrun::application
