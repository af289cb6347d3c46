#include "clang_query.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <sstream>
#include <system_error>

namespace twinrun::lint {
namespace {

constexpr int oldest_version = 19;

/// The names to try. The newest version comes first, since a new standard library needs a new compiler.
std::vector<std::string> program_names() {
  constexpr std::string_view prefix = "clang-query-";
  std::map<int, std::string, std::greater<>> by_version;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, ignored)) {
      const std::string name = entry.path().filename();
      if (!name.starts_with(prefix) || access(entry.path().c_str(), X_OK) != 0) continue;
      int version = 0;
      std::from_chars(name.data() + prefix.size(), name.data() + name.size(), version);
      if (version >= oldest_version) by_version.emplace(version, name);
    }
  }
  std::vector<std::string> names;
  for (const auto& [version, name] : by_version) names.push_back(name);
  names.emplace_back("clang-query");
  return names;
}

/// A project's flags are for its own compiler, and CMake writes a source's map of modules only when it builds it. Clang
/// complains of what it cannot use, and then parses the source without it.
bool is_about_an_unusable_flag(std::string_view line) {
  if (line.starts_with("error: no such file or directory: '@")) return line.ends_with(".modmap'");
  if (line.starts_with("error: invalid value ")) return !line.contains("'-std=");
  return line.starts_with("error: unknown argument") || line.starts_with("error: unsupported argument ") ||
         line.starts_with("error: unsupported option ");
}

std::string without_unusable_flags(const std::string& errors) {
  std::string rest;
  std::istringstream lines(errors);
  for (std::string line; std::getline(lines, line);) {
    if (!is_about_an_unusable_flag(line)) rest += line + '\n';
  }
  return rest;
}

struct Finished {
  bool succeeded;
  std::string output;
  std::string errors;
};

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

std::string contents_of(std::FILE* file) {
  std::string text(lseek(fileno(file), 0, SEEK_END), '\0');
  std::fseek(file, 0, SEEK_SET);
  text.resize(std::fread(text.data(), 1, text.size(), file));
  return text;
}

std::expected<Finished, std::error_code> run_program(const char* program, std::vector<std::string> arguments) {
  const auto failure = [](int number) { return std::unexpected(std::error_code(number, std::generic_category())); };
  const std::unique_ptr<std::FILE, CloseFile> output(std::tmpfile());
  const std::unique_ptr<std::FILE, CloseFile> errors(std::tmpfile());
  if (!output || !errors) return failure(errno);

  arguments.emplace(arguments.begin(), program);
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);

  // If whoever started us ignored SIGCHLD, the kernel would discard the exit status.
  std::signal(SIGCHLD, SIG_DFL);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(errors.get()), STDERR_FILENO);
  pid_t child = 0;
  const int refused = posix_spawnp(&child, program, &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (refused != 0) return failure(refused);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return failure(errno);
  }
  return Finished{status == 0, contents_of(output.get()), contents_of(errors.get())};
}

/// Takes ":123" off the end of `text`.
unsigned take_last_number(std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) return 0;
  const unsigned number = std::strtoul(text.c_str() + colon + 1, nullptr, 10);
  text.resize(colon);
  return number;
}

/// Relative paths in `output` start from `folder`.
std::vector<Match> parse_matches(const std::string& output, const std::filesystem::path& folder) {
  constexpr std::string_view note = ": note: \"";
  const auto quoted_at = [](const std::string& line, std::size_t start) {
    return line.substr(start, line.rfind('"') - start);
  };
  std::vector<Match> matches;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("Match #")) matches.emplace_back();
    if (matches.empty()) continue;
    if (line.starts_with("Binding for \"")) {
      std::getline(lines, matches.back()[quoted_at(line, line.find('"') + 1)].text);
    } else if (const std::size_t at = line.rfind(note); at != std::string::npos && line.ends_with("\" binds here")) {
      MatchedNode& node = matches.back()[quoted_at(line, at + note.size())];
      node.file = line.substr(0, at);
      node.column = take_last_number(node.file);
      node.line = take_last_number(node.file);
      node.file = (folder / node.file).lexically_normal();
    }
  }
  return matches;
}

}  // namespace

std::expected<std::vector<Match>, std::string> run_clang_query(const std::vector<std::string>& commands,
                                                               const std::filesystem::path& source,
                                                               const std::optional<std::filesystem::path>& build,
                                                               const std::vector<std::string>& flags) {
  std::vector<std::string> arguments = {std::filesystem::absolute(source), "--extra-arg=-fno-color-diagnostics",
                                        "--extra-arg=-w"};
  for (const std::string& command : commands) arguments.insert(arguments.end(), {"-c", command});
  if (build) {
    arguments.insert(arguments.end(), {"-p", std::filesystem::absolute(*build)});
  } else {
    arguments.emplace_back("--");
    arguments.insert(arguments.end(), flags.begin(), flags.end());
  }

  for (const std::string& program : program_names()) {
    const auto finished = run_program(program.c_str(), arguments);
    if (!finished && finished.error() == std::errc::no_such_file_or_directory) continue;
    if (!finished) return std::unexpected(fmt::format("cannot run {}: {}", program, finished.error().message()));
    // clang-query goes on after a compiler error, with a tree that lacks the faulty parts.
    if (const std::string errors = without_unusable_flags(finished->errors); errors.contains("error: ")) {
      return std::unexpected(fmt::format("{} does not compile{}:\n{}", source.string(),
                                         build ? "" : " (if it needs your project's flags, pass -p BUILD)", errors));
    }
    if (!finished->succeeded) {
      return std::unexpected(fmt::format("{} failed on {}; the lint needs version 19 or later:\n{}{}", program,
                                         source.string(), finished->errors, finished->output));
    }
    return parse_matches(finished->output, build.value_or(""));
  }
  return std::unexpected(
      "the lint needs clang-query 19 or later on PATH; on Debian and Ubuntu, install clang-tools-19");
}

}  // namespace twinrun::lint
