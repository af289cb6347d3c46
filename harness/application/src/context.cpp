#include <twinrun/application/context.hpp>

namespace twinrun::application {

std::vector<std::string> Context::command(std::vector<std::string> words) const {
  words.insert(words.begin(), installation.command);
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
