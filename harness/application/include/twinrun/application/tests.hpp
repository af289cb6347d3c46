// The tests of users' programs, as pieces of work and for `explore`.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/application/campaign.hpp>
#include <twinrun/application/inputs.hpp>
#include <twinrun/application/scenarios.hpp>
#include <twinrun/application/test_program.hpp>

namespace twinrun::application {

/// A saved failure of a test, which runs first from then on.
struct KeptFailure {
  Input input;
  storage::Replay replay;
};

struct ProgramTest {
  std::shared_ptr<const TestProgram> program;
  std::string own_name;
  std::string name;  ///< With the program's.
  std::vector<KeptFailure> kept;
  /// False if only its kept failures were asked for.
  bool is_searched = true;
};

bool is_of_a_test(const Input& input);

/// Each test of the programs among `inputs`, with the replays of it that are among them or beside its source. If there
/// is no program, each replay finds its own. Throws InputError for a replay that belongs to none of the tests.
std::vector<ProgramTest> find_tests(const std::vector<Input>& inputs, const Context& context,
                                    const std::vector<std::string>& arguments = {});

/// `run` gives the budgets and the seed. A search of several legs uses `context.jobs` workers of its own.
Piece test_piece(const ProgramTest& test, const CaseRun& run, const Context& context);
/// The same with one worker, and the result stands among those of scenarios, as `check` gives them.
Piece checking_piece(const ProgramTest& test, const CaseRun& run, ResultList list, Context context);
/// Follows the failure as far as it fits, and searches near it. It passes if nothing fails.
Piece kept_failure_piece(const ProgramTest& test, const KeptFailure& kept, ResultList list, std::uint64_t seed,
                         const Context& context);

struct ProgramHunt {
  std::filesystem::path path;
  std::vector<std::string> arguments;
  std::string test;               ///< Empty: each in turn.
  std::string strategy = "auto";  ///< `auto` leaves each test its own.
  std::uint64_t runs = 0;         ///< For each test.
  std::uint64_t seed = 0;
  std::function<void(double share_done, const std::string& test)> on_progress;
};

/// Hunts in workers, and saves the failure of the first test that has one. Throws InputError, or Undecided.
reports::ExploreResult explore_program(const ProgramHunt& hunt, const Context& context);
/// Each verdict and output that one test can have. The hunt's `strategy` plays no part. Throws InputError.
reports::OutcomesResult outcomes_of_program(const ProgramHunt& hunt, const Context& context);

}  // namespace twinrun::application
