// TWINRUN_REPLAY: the command that sets it, and what it holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twinrun/reports/failure.hpp>
#include <twinrun/search/token.hpp>
#include <twinrun/testing.hpp>

namespace twinrun::detail {

/// Linux takes no variable, and no argument of a shell, of 128 KiB or more.
inline constexpr std::size_t longest_token_in_a_command = 100'000;

/// What a token calls the body that it belongs to.
std::uint64_t owner_of(const TestBody& body);

/// Those with which the program was started, less the framework's.
std::vector<std::string> own_arguments();
/// The words that run this program again, and in it only the body's test if it has one.
std::vector<std::string> command_of(const TestBody& body);

/// A value for TWINRUN_REPLAY: the token, or if it is too long the path of a new file that holds it.
std::string replay_word(const std::string& token, std::size_t longest = longest_token_in_a_command);

std::vector<std::string> repeating_command(const reports::Failure& failure, const TestBody& body);

struct SavedRun {
  search::Token token;
  // Only a replay file names these.
  std::string test{};
  std::string program{};
};

/// `word` is a token, or the path of a replay file or of a file that holds a token. Throws std::invalid_argument.
SavedRun load_saved_run(std::string_view word);

/// Nothing if TWINRUN_REPLAY is unset. Unless a body then takes it, the process fails at its exit. Throws
/// std::invalid_argument, which counts as taking it.
const SavedRun* offered_replay();
void take_replay();
void decline_replay(const TestBody& body);
bool is_replay_untaken();

}  // namespace twinrun::detail
