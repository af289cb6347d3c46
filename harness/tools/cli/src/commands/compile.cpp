#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <twinrun/application/compiler.hpp>

#include "commands.hpp"

namespace twinrun::cli {
namespace {

/// CXX and CC cannot name the real compiler, since they may well name this command.
[[noreturn]] void become_compiler(const char* variable, const char* usual, const Arguments& arguments) {
  const char* named = std::getenv(variable);
  std::vector<std::string> words =
      application::instrumenting_command(named != nullptr && *named != '\0' ? named : usual, arguments.words,
                                         application::Installation::of_this_process());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(pointers.front(), pointers.data());
  throw std::system_error(errno, std::generic_category(), "cannot run " + words.front());
}

}  // namespace

int compile_cpp_command(const Arguments& arguments, Console& /*console*/) {
  become_compiler("TWINRUN_CXX", "c++", arguments);
}
int compile_c_command(const Arguments& arguments, Console& /*console*/) {
  become_compiler("TWINRUN_CC", "cc", arguments);
}

}  // namespace twinrun::cli
