#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

#include <twinrun/application/compiler.hpp>
#include <twinrun/application/errors.hpp>
#include <twinrun/reports/cases.hpp>
#include <twinrun/storage/files.hpp>
#include <twinrun/workers/pool.hpp>

#include "instrumentation_flags.hpp"

namespace twinrun::application {
namespace {

void refuse_if_harmful(const std::string& argument) {
  if (argument == "-static" || argument == "-static-pie") {
    throw InputError(argument + " would put the C library's threads out of twinrun's reach; link dynamically");
  }
  if (!argument.starts_with("-fsanitize=")) return;
  for (const char* sanitizer : {"thread", "address", "memory", "leak"}) {
    if (!argument.contains(sanitizer)) continue;
    throw InputError(fmt::format("{} links the real {} sanitizer, whose place twinrun takes; leave the flag out",
                                 argument, sanitizer));
  }
}

bool is_clang(const std::string& compiler) {
  workers::Heartbeat unwatched;
  const workers::Ended asked =
      workers::run_command({.words = {"/usr/bin/env", compiler, "--version"}}, workers::Seconds(60), unwatched);
  if (asked.how != workers::Ended::How::finished || asked.exit_status != 0) {
    throw InputError(fmt::format("cannot run the compiler {}; TWINRUN_CXX and TWINRUN_CC name another", compiler));
  }
  return asked.output.contains("clang");
}

/// Otherwise the command only asks the compiler something, as `-v` does.
bool has_input(const std::vector<std::string>& arguments) {
  return std::ranges::any_of(arguments, [](const std::string& word) { return word == "-" || !word.starts_with('-'); });
}

bool stops_before_linking(const std::vector<std::string>& arguments) {
  constexpr std::array<std::string_view, 7> flags = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r"};
  return std::ranges::find_first_of(arguments, flags) != arguments.end();
}

/// They go before the user's, so that the library's pthread functions are found before the C library's.
std::vector<std::string> library_words(const Installation& installation) {
  const std::filesystem::path library =
      installation.programs() / (TWINRUN_PLAIN_LIBRARY + std::string(storage::release()));
  if (!std::filesystem::exists(library)) {
    throw InputError(library.string() + " is missing; it is built only for x86-64, and not under a sanitizer");
  }
  // -Wl would split a path at its commas.
  return {"-Wl,--push-state,--no-as-needed", "-Xlinker", library,
          "-Wl,--pop-state,-rpath",          "-Xlinker", library.parent_path()};
}

}  // namespace

std::vector<std::string> instrumenting_command(const std::string& compiler, const std::vector<std::string>& arguments,
                                               const Installation& installation) {
  std::ranges::for_each(arguments, refuse_if_harmful);
  std::vector<std::string> words = {compiler};
  const auto add = [&](const std::vector<std::string>& more) { words.insert(words.end(), more.begin(), more.end()); };
  if (!has_input(arguments)) {
    add(arguments);
    return words;
  }
  if (!stops_before_linking(arguments)) {
    add(library_words(installation));
    add(flags::for_linker());
  }
  // Reports need lines. A -g of the user's comes later, and wins.
  add({"-g1", "-idirafter", installation.prefix() / "include"});
  add(arguments);
  add(is_clang(compiler) ? flags::for_clang() : flags::for_gcc());
  add(flags::for_any_compiler());
  return words;
}

}  // namespace twinrun::application
