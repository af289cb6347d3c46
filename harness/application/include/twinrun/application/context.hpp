#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <twinrun/application/installation.hpp>
#include <twinrun/oracle/limits.hpp>
#include <twinrun/workers/job.hpp>

namespace twinrun::application {

/// How users' C++ programs are searched. What is unset is left to each test, or to the environment.
struct ProgramOptions {
  bool no_races = false;
  std::string memory_model;  ///< `weak` or `sc`.
  std::filesystem::path suppressions;
  std::uint64_t step_limit = 0;
  bool racing_timers = false;
};

/// What all the work of one command has in common.
struct Context {
  Installation installation;
  oracle::Limits limits;
  std::filesystem::path replay_folder;  ///< Absolute, so that a script can open a `replay_file` from anywhere.
  std::string mutant;                   ///< A planted fault to switch on in the helper.
  unsigned jobs = 1;
  workers::Seconds patience{30};
  bool forks = true;  ///< Off for a debugger, and then nothing guards against a crash or a hang.
  /// Whether a failure's command is meant for the current folder. Otherwise its paths are absolute.
  bool relative_commands = false;
  ProgramOptions programs{};
  std::filesystem::path marks{};  ///< Set: the file in which internals mode marks the code that it runs.

  /// A file, and a program, as a word of a failure's command.
  std::string file_word(const std::filesystem::path& file) const;
  std::string program_word(const std::filesystem::path& program) const;

  /// `twinrun WORDS`, with a flag for each limit that was changed.
  std::vector<std::string> command(std::vector<std::string> words) const;
};

/// With these limits, a long search of the oracle is no hang.
oracle::Limits watched(oracle::Limits limits, workers::Heartbeat& heartbeat);

}  // namespace twinrun::application
