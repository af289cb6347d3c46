// NAME.replay.json: one schedule of a scenario or of a test. docs/strategies.md gives the format.
#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/trace/execution.hpp>

namespace twinrun::storage {

/// A test is not in its replay, as a scenario is, so this says where to find it.
struct SavedTest {
  std::string name;
  std::filesystem::path program;  ///< Absolute.
  std::filesystem::path folder;   ///< Where the program was started.
  std::vector<std::string> arguments;
  std::string token;                     ///< The schedule. `Replay::steps` only say what it did.
  std::filesystem::path suppressions{};  ///< Absolute. The file of races that were passed over, if any.
};

struct Replay {
  std::string file;      ///< The scenario's file name, for reports. It is never opened.
  std::string scenario;  ///< Its text.
  Verdict verdict = Verdict::pass;
  std::string message;
  bool by_property = false;         ///< The run passed, and it was a caller's Property that objected.
  trace::Trace steps;               ///< With no `wake` lines. For a livelock, only those that lead into it.
  bool edited = false;              ///< The file that it was read from does not match its checksum.
  std::optional<SavedTest> test{};  ///< In place of a scenario.
};

/// A file that cannot be read or written, or is no replay. `what()` names the file and the cause.
struct ReplayError : std::runtime_error {
  using runtime_error::runtime_error;
};

std::string to_json(const Replay& replay);
Replay parse_replay(std::string_view text, std::string_view file = "<replay>");

Replay load_replay(const std::filesystem::path& path);

}  // namespace twinrun::storage
