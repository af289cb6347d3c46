#include <csignal>
#include <string>

#include <twinrun/gate/errors.hpp>
#include <twinrun/oracle/language.hpp>

#include "arguments.hpp"
#include "console.hpp"
#include "exit_status.hpp"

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
  } catch (const gate::Interrupted& interrupted) {
    console.error("twinrun: interrupted");
    // Dying of the signal, not merely exiting, is what stops a shell's loop too.
    std::signal(interrupted.signal, SIG_DFL);
    std::raise(interrupted.signal);
    return cli::inconclusive;
  } catch (const oracle::ScenarioError& error) {
    return complain(error.what(), cli::bad_input);
  } catch (const oracle::LimitExceeded& error) {
    return complain(std::string("twinrun: ") + error.what(), cli::bad_input);
  } catch (const gate::InputError& error) {
    return complain(std::string("twinrun: ") + error.what(), cli::bad_input);
  } catch (const gate::Undecided& error) {
    return complain(std::string("twinrun: inconclusive: ") + error.what(), cli::inconclusive);
  } catch (const std::exception& error) {
    return complain(std::string("twinrun: ") + error.what(), cli::harness_failed);
  }
}
