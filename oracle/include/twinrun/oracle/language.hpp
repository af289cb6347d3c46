// Between a scenario and its text.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include <twinrun/oracle/limits.hpp>
#include <twinrun/oracle/scenario.hpp>

namespace twinrun::oracle {

/// A mistake in a scenario. `what()` is ready to show: `file:line:column: message`, then the line and a caret.
class ScenarioError : public std::runtime_error {
 public:
  ScenarioError(std::string file_name, std::string_view source, Position position, std::string text);

  std::string file;
  std::uint32_t line;  ///< 0 if the file as a whole is at fault.
  std::uint32_t column;
  std::string message;  ///< With a suggestion, if a name seems misspelt.
};

/// Both throw ScenarioError, or LimitExceeded.
Scenario parse(std::string_view text, std::string file = "<scenario>", const Limits& limits = {});
Scenario load(const std::filesystem::path& path, const Limits& limits = {});

/// `parse(print(s)) == s`. Only names are read, never slots or indices, so `parse(print(s))` also checks and resolves a
/// scenario that was built or edited in code.
std::string print(const Scenario& scenario);

/// The text of a line of `scenario.source`, or nothing if there is no such line.
std::string_view source_line(const Scenario& scenario, std::uint32_t line);

}  // namespace twinrun::oracle
