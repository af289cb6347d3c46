#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cerrno>
#include <charconv>
#include <fstream>
#include <sstream>
#include <system_error>

#include <twinrun/reports/digest.hpp>
#include <twinrun/storage/replay_file.hpp>

namespace twinrun::storage {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view format_name = "twinrun replay";
constexpr std::uint64_t scenario_version = 1;
/// So that a release which knows only scenarios calls such a file too new, and not damaged.
constexpr std::uint64_t test_version = 2;
constexpr std::uintmax_t largest_replay = 256 << 20;

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

/// Of what decides the run, so that renaming or reformatting a file is no edit.
std::string checksum_of(const Json& json) {
  const Json essence = {json.at(json.contains("test") ? "token" : "scenario"), json.at("verdict"), json.at("steps")};
  return fmt::format("{:016x}", reports::digest_of(dump(essence, -1)));
}

std::optional<trace::Event> parse_step(std::string_view line) {
  const auto take_word = [&] {
    const std::string_view word = line.substr(0, line.find(' '));
    line.remove_prefix(std::min(word.size() + 1, line.size()));
    return word;
  };
  const auto unless_dash = [](std::string_view word) { return std::string(word == "-" ? "" : word); };
  trace::Event event{.task = std::string(take_word())};
  const std::string_view operation = take_word();
  event.object = unless_dash(take_word());
  const std::size_t last_space = line.rfind(' ');
  const std::size_t bracket = operation.find('[');
  const auto op = trace::parse_op(operation.substr(0, bracket));
  const auto status = trace::parse_status(line.substr(last_space + 1));
  if (!op || !status || last_space == std::string_view::npos) return std::nullopt;
  if (bracket != std::string_view::npos) {
    const auto [end, error] = std::from_chars(operation.begin() + bracket + 1, operation.end(), event.choice.emplace());
    if (error != std::errc() || std::string_view(end, operation.end()) != "]") return std::nullopt;
  }
  event.op = *op;
  event.value = unless_dash(line.substr(0, last_space));
  event.status = *status;
  return event;
}

class ReplayReader {
 public:
  explicit ReplayReader(std::string_view file) : file_(file) {}

  Replay read(std::string_view text) {
    parse(text);
    if (!json_.is_object() || !json_.contains("format") || json_["format"] != format_name) {
      refuse(fmt::format(R"(this is not a replay: it has no "format": "{}")", format_name));
    }
    const auto version = field("version", Json::value_t::number_unsigned, "a number").get<std::uint64_t>();
    if (const std::uint64_t known = json_.contains("test") ? test_version : scenario_version; version > known) {
      refuse(fmt::format("this replay has format version {}, from a newer twinrun; this one reads up to version {}",
                         version, known));
    }
    if (version == 0) refuse("this replay has been edited: there is no format version 0");
    const auto verdict = parse_verdict(string("verdict"));
    if (!verdict) refuse(fmt::format("this replay has been edited: {} is no verdict", dump(json_["verdict"], -1)));
    Replay replay{.verdict = *verdict, .message = string("message")};
    if (json_.contains("test")) {
      replay.test = saved_test();
    } else {
      replay.file = string("file");
      replay.scenario = string("scenario");
      replay.by_property = field("by_property", Json::value_t::boolean, "true or false").get<bool>();
    }
    for (const Json& line : field("steps", Json::value_t::array, "a list")) {
      const auto step = line.is_string() ? parse_step(line.get_ref<const std::string&>()) : std::nullopt;
      if (!step) {
        refuse(fmt::format("this replay has been edited: step {} is not a line of a trace", replay.steps.size() + 1));
      }
      if (step->op != trace::Op::wake) replay.steps.push_back(*step);
    }
    replay.edited = string("checksum") != checksum_of(json_);
    return replay;
  }

  [[noreturn]] void refuse(std::string_view why) const { throw ReplayError(fmt::format("{}: {}", file_, why)); }

 private:
  SavedTest saved_test() const {
    SavedTest test{
        .name = string("test"), .program = string("program"), .folder = string("folder"), .token = string("token")};
    for (const Json& word : field("arguments", Json::value_t::array, "a list")) {
      if (!word.is_string()) refuse(R"(this replay has been edited: "arguments" should be strings)");
      test.arguments.push_back(word.get<std::string>());
    }
    if (json_.contains("suppressions")) test.suppressions = string("suppressions");
    return test;
  }

  void parse(std::string_view text) {
    if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) refuse("this replay is empty");
    try {
      json_ = Json::parse(text, [&](int depth, Json::parse_event_t /*event*/, const Json& /*parsed*/) {
        if (depth > 16) refuse("this is not a replay: it is nested too deeply");
        return true;
      });
    } catch (const Json::parse_error& error) {
      if (error.byte >= text.find_last_not_of(" \t\r\n") + 2) refuse("this replay is cut off: it ends in mid-JSON");
      refuse(fmt::format("this is not a replay, or it has been edited: it is not valid JSON at byte {}", error.byte));
    } catch (const Json::exception& error) {
      refuse(fmt::format("this is not a replay, or it has been edited: {}", error.what()));
    }
  }

  const Json& field(const char* key, Json::value_t type, std::string_view kind) const {
    const auto found = json_.find(key);
    if (found == json_.end()) refuse(fmt::format(R"(this replay has been edited: "{}" is missing)", key));
    if (found->type() != type) refuse(fmt::format(R"(this replay has been edited: "{}" should be {})", key, kind));
    return *found;
  }

  std::string string(const char* key) const { return field(key, Json::value_t::string, "a string").get<std::string>(); }

  std::string_view file_;
  Json json_;
};

}  // namespace

std::string to_json(const Replay& replay) {
  Json json = {{"format", format_name}, {"version", replay.test ? test_version : scenario_version}};
  if (replay.test) {
    json.update({{"test", replay.test->name},
                 {"program", replay.test->program.native()},
                 {"folder", replay.test->folder.native()},
                 {"arguments", replay.test->arguments},
                 {"verdict", to_string(replay.verdict)},
                 {"message", replay.message},
                 {"token", replay.test->token}});
    if (!replay.test->suppressions.empty()) json["suppressions"] = replay.test->suppressions.native();
  } else {
    json.update({{"file", replay.file},
                 {"verdict", to_string(replay.verdict)},
                 {"message", replay.message},
                 {"by_property", replay.by_property},
                 {"scenario", replay.scenario}});
  }
  json["steps"] = Json::array();
  for (const trace::Event& step : replay.steps) json["steps"].push_back(trace::to_string(step));
  json["checksum"] = checksum_of(json);
  return dump(json, 2) + "\n";
}

Replay parse_replay(std::string_view text, std::string_view file) { return ReplayReader(file).read(text); }

Replay load_replay(const std::filesystem::path& path) {
  ReplayReader reader(path.native());
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) reader.refuse("cannot be read: " + error.message());
  if (size > largest_replay) reader.refuse("this is larger than the 256 MiB that a replay may be");
  const std::ifstream file(path, std::ios::binary);
  if (!file) reader.refuse("cannot be read: " + std::generic_category().message(errno));
  return reader.read((std::ostringstream() << file.rdbuf()).str());
}

}  // namespace twinrun::storage
