// What the command line asked for. Each command reads the fields that command_line.cpp gives it options for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <twinrun/application/context.hpp>
#include <twinrun/application/inputs.hpp>
#include <twinrun/oracle/limits.hpp>
#include <twinrun/reports/report.hpp>

namespace twinrun::cli {

class Console;
struct Arguments;

/// Gives the exit status.
using Command = int(const Arguments&, Console&);

struct Arguments {
  Command* command = nullptr;  ///< Null if there is nothing more to do, as after --help.

  std::filesystem::path file;
  std::vector<std::filesystem::path> paths;
  std::vector<std::filesystem::path> runtime_programs;
  std::vector<std::string> words;
  std::filesystem::path out{application::default_output_folder};
  std::filesystem::path trace;
  std::filesystem::path baseline;
  std::filesystem::path build;
  std::filesystem::path program;

  std::string runtime;
  std::string strategy = "auto";
  std::string wave = "default";
  std::string profile = "quick";
  std::string mutant;
  std::string test;
  std::optional<unsigned> workers;
  std::optional<unsigned> preemptions;
  std::string replay;
  std::optional<std::uint64_t> seed;
  std::optional<std::uint64_t> seeds;
  std::optional<std::uint64_t> runs;
  std::optional<std::uint64_t> cases;
  std::optional<double> time;
  reports::Shard shard;

  std::optional<unsigned> jobs;
  std::optional<double> hang_after;
  bool no_fork = false;
  oracle::Limits limits;
  application::ProgramOptions programs;
};

/// Throws application::InputError.
Arguments parse_command_line(int argc, const char* const* argv, Console& console);

}  // namespace twinrun::cli
