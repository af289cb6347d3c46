// Tells what an executable is without running it.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <optional>

#include <twinrun/application/errors.hpp>
#include <twinrun/application/paths.hpp>
#include <twinrun/application/test_program.hpp>

namespace twinrun::application {
namespace {

/// Up to 64 bytes of what follows each place where `text` stands in the file.
std::vector<std::string> sequels_of(std::string_view text, const std::filesystem::path& path) {
  constexpr std::size_t sequel_size = 64;
  constexpr std::size_t piece_size = 1 << 20;
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  std::vector<std::string> sequels;
  std::string buffer(piece_size + text.size() + sequel_size, '\0');
  for (std::size_t start = 0; file.seekg(static_cast<std::streamoff>(start)); start += piece_size) {
    file.read(buffer.data(), static_cast<std::streamsize>(buffer.size()));
    const std::string_view piece(buffer.data(), file.gcount());
    for (std::size_t at = piece.find(text); at != std::string_view::npos; at = piece.find(text, at + 1)) {
      if (file && at >= piece_size) break;
      sequels.emplace_back(piece.substr(at + text.size(), sequel_size));
    }
  }
  return sequels;
}

/// The command's own file has the start of the mark, with no release after it.
std::optional<std::string> release_after(std::string_view mark, char terminator, const std::filesystem::path& path) {
  for (const std::string& sequel : sequels_of(mark, path)) {
    const std::size_t end = sequel.find_first_not_of("0123456789.");
    if (end != 0 && end != std::string::npos && sequel[end] == terminator) return sequel.substr(0, end);
  }
  return std::nullopt;
}

/// g++ links it as a shared library, and clang into the program.
bool has_real_race_detector(const std::filesystem::path& path) {
  const auto is_summary = [](const std::string& sequel) { return sequel.starts_with("reported"); };
  return release_after("libtsan.so.", '\0', path) ||
         std::ranges::any_of(sequels_of("ThreadSanitizer: ", path), is_summary);
}

}  // namespace

bool is_executable(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored) || has_suffix(path, ".twin") || has_suffix(path, ".json"))
    return false;
  std::array<char, 4> bytes{};
  std::ifstream(path, std::ios::binary).read(bytes.data(), bytes.size());
  const std::string_view start(bytes.data(), bytes.size());
  return start == "\177ELF" || start.starts_with("#!");
}

void require_test_program(const std::filesystem::path& path) {
  const std::string name = path.string();
  const auto has = [&](std::string_view text) { return !sequels_of(text, path).empty(); };
  const std::optional<std::string> library = release_after(TWINRUN_PLAIN_LIBRARY, '\0', path);
  const std::optional<std::string> release = library ? library : release_after(TWINRUN_TEST_PROGRAM_MARK, '\n', path);
  // A TWINRUN_TEST that is not instrumented works under the real one.
  if ((library || !release) && has_real_race_detector(path)) {
    throw InputError(name +
                     " is linked with the real ThreadSanitizer, so it was not run\nBuild it with `twinrun c++` and no "
                     "-fsanitize=thread.");
  }
  if (library && !has("__tsan_init")) {
    throw InputError(
        name +
        " is linked for twinrun, but its code is not instrumented, so it was not run\nCompile each file with `twinrun "
        "c++` or `twinrun cc` too. Code that is compiled with -flto loses its instrumentation.");
  }
  if (release == storage::release()) return;
  if (release) {
    throw InputError(fmt::format("{} was linked with another release of twinrun, {}, and this is {}; build it again",
                                 name, *release, storage::release()));
  }
  if (!has("internal_run_death_test") && !has("MakeAndRegisterTestInfo")) {
    throw InputError(fmt::format(
        "{} is not instrumented and is not a GoogleTest program, so it was not run\nTo search its schedules, build it "
        "with: twinrun c++ SOURCE\nTo compare any program's output on both runtimes, use: "
        "twinrun compare -- PROGRAM",
        name));
  }
  if (has("TWINRUN_REPLAY") && !has("TWINRUN_CHANNEL")) {
    throw InputError(
        fmt::format("{} was linked with another release of twinrun, which is too old for this; build it again", name));
  }
  throw InputError(fmt::format(
      "{} is a GoogleTest program, but has no TWINRUN_TEST, and is not instrumented by `twinrun c++`", name));
}

}  // namespace twinrun::application
