#include <twinrun/application/context.hpp>
#include <twinrun/application/paths.hpp>

namespace twinrun::application {

std::string Context::file_word(const std::filesystem::path& file) const {
  return relative_commands ? shortest_path(file) : std::filesystem::absolute(file).string();
}

std::string Context::program_word(const std::filesystem::path& program) const {
  return relative_commands ? shortest_program(program) : std::filesystem::absolute(program).string();
}

std::vector<std::string> Context::command(std::vector<std::string> words) const {
  words.insert(words.begin(), program_word(installation.command));
  for (const oracle::LimitDescription& description : oracle::limit_descriptions()) {
    if (limits.*description.limit == oracle::Limits().*description.limit) continue;
    words.insert(words.end(), {std::string(description.flag), std::to_string(limits.*description.limit)});
  }
  return words;
}

oracle::Limits watched(oracle::Limits limits, workers::Heartbeat& heartbeat) {
  limits.on_progress = [&heartbeat] { heartbeat.beat(); };
  return limits;
}

}  // namespace twinrun::application
