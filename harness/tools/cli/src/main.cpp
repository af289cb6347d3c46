#include <csignal>
#include <filesystem>
#include <string>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/paths.hpp>
#include <twinrun/oracle/language.hpp>

#include "arguments.hpp"
#include "console.hpp"
#include "exit_status.hpp"

namespace {

/// For a file that did not read as a scenario, and by its name is something else.
std::string hint_for(const std::string& file) {
  using twinrun::application::has_suffix;
  if (has_suffix(file, ".replay.json")) return "\nThis reads a scenario. For a replay, use: twinrun replay FILE";
  for (const char* ending : {".cpp", ".cc", ".cxx", ".hpp", ".h"}) {
    if (!has_suffix(file, ending)) continue;
    return "\nThis reads a .twin scenario. For C++, name a program that `twinrun c++` has built or that has a "
           "TWINRUN_TEST, or use twinrun "
           "compare or twinrun lint.";
  }
  std::error_code ignored;
  return std::filesystem::is_directory(file, ignored) ? "\nName one scenario; check and gate take folders." : "";
}

}  // namespace

int main(int argc, char** argv) {
  using namespace twinrun;
  // A file that outgrows its quota is then an error of the write, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  cli::Console console;
  const auto complain = [&](const std::string& message, cli::ExitStatus status) {
    console.error(message);
    return status;
  };
  try {
    const cli::Arguments arguments = cli::parse_command_line(argc, argv, console);
    return arguments.command == nullptr ? cli::all_held : arguments.command(arguments, console);
  } catch (const application::Interrupted& interrupted) {
    console.error("twinrun: interrupted");
    // Dying of the signal, not merely exiting, is what stops a shell's loop too.
    std::signal(interrupted.signal, SIG_DFL);
    std::raise(interrupted.signal);
    return cli::inconclusive;
  } catch (const oracle::ScenarioError& error) {
    return complain(error.what() + hint_for(error.file), cli::bad_input);
  } catch (const oracle::LimitExceeded& error) {
    return complain(std::string("twinrun: ") + error.what(), cli::bad_input);
  } catch (const application::InputError& error) {
    return complain(std::string("twinrun: ") + error.what(), cli::bad_input);
  } catch (const application::Undecided& error) {
    return complain(std::string("twinrun: inconclusive: ") + error.what(), cli::inconclusive);
  } catch (const std::exception& error) {
    return complain(std::string("twinrun: ") + error.what(), cli::harness_failed);
  }
}
