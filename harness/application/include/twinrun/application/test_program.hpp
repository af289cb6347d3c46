// A user's program that has cases to search. harness/testing/src/serving.hpp gives the protocol.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/application/context.hpp>
#include <twinrun/config.hpp>
#include <twinrun/reports/cases.hpp>
#include <twinrun/storage/replay_file.hpp>

namespace twinrun::application {

/// A binary or a script, and so no scenario or replay.
bool is_executable(const std::filesystem::path& path);

/// Only reads the file. Throws an InputError that says what it is instead.
void require_test_program(const std::filesystem::path& path);

struct CaseRun {
  reports::CaseRequest request;
  std::uint64_t seed = 0;
  Runtime runtime = Runtime::p2;
};

class TestProgram {
 public:
  /// Asks it for its cases. Throws InputError, also if it has none.
  TestProgram(const std::filesystem::path& path, std::vector<std::string> arguments, const Context& context);
  /// The one at `path`, or if that is empty the one that the replay names. Throws InputError unless it has that test.
  static TestProgram for_replay(const storage::SavedTest& test, const std::filesystem::path& file,
                                const std::filesystem::path& path, const Context& context);

  const std::filesystem::path& path() const { return path_; }
  const std::vector<std::string>& arguments() const { return arguments_; }
  const std::filesystem::path& suppressions() const { return suppressions_; }
  const reports::CaseList& list() const { return list_; }
  /// Null if there is none.
  const reports::ProgramCase* find(const std::string& name) const;

  /// By the file's name alone, since a build may stand anywhere.
  bool is_program_of(const storage::SavedTest& test) const;
  /// Throws an InputError with the names on both sides, unless the replay in `file` is of one of these cases.
  void require_test_of(const storage::SavedTest& test, const std::filesystem::path& file) const;

  /// A crash or a hang is a failure in the result. Its `command` is one that repeats it with no file.
  reports::CaseResult run(const CaseRun& run, const Context& context, workers::Heartbeat& heartbeat) const;

 private:
  /// The context's options, as NAME=value.
  std::vector<std::string> variables_for(const Context& context) const;
  workers::Ended ask(const CaseRun& run, const Context& context, workers::Heartbeat& heartbeat) const;
  trace::Execution steps_before_the_end(CaseRun run, const reports::Failure& failure, const Context& context,
                                        workers::Heartbeat& heartbeat) const;
  std::vector<std::string> command_for(const CaseRun& run, const reports::Failure& failure,
                                       const Context& context) const;

  std::filesystem::path path_;
  std::vector<std::string> arguments_;
  std::filesystem::path suppressions_;
  reports::CaseList list_;
};

}  // namespace twinrun::application
