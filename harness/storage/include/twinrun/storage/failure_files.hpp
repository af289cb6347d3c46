// The files that are saved for a failure.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/failure.hpp>
#include <twinrun/storage/replay_file.hpp>

namespace twinrun::storage {

/// A name that may hold slashes, as one file's name. Different names stay different.
std::filesystem::path path_for(const std::filesystem::path& folder, std::string_view name, std::string_view suffix);

/// Writes NAME.replay.json, puts its path in the failure, and writes NAME.perfetto.json. Throws std::system_error.
void save_failure(const Replay& replay, const std::filesystem::path& folder, std::string_view name,
                  reports::Failure& failure);

/// Of a failure that has a token. It is for a program that was started in the current folder.
Replay replay_of_test(const reports::Failure& failure, const std::filesystem::path& program,
                      std::vector<std::string> arguments, std::string test);

/// What reports and files call a program's test.
std::string full_name(std::string_view program, std::string_view test);

/// Keeps a report small. The saved files have the whole trace.
void drop_early_events(reports::Failure& failure, std::size_t most_events);
/// The same for a test, where the causes of a failure may lie far back. A long token goes too, if it was saved.
void shorten_test_failure(reports::Failure& failure);

}  // namespace twinrun::storage
