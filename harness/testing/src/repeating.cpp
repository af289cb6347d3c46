#include "repeating.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <set>
#include <sstream>
#include <stdexcept>

#include <twinrun/backend/random.hpp>
#include <twinrun/detail/test_framework.hpp>
#include <twinrun/platform/process.hpp>
#include <twinrun/reports/digest.hpp>

#include "platform/last_acts.hpp"
#include "stored.hpp"

namespace twinrun::detail {
namespace {

std::string_view replay_variable() {
  const char* text = std::getenv("TWINRUN_REPLAY");
  return text != nullptr ? text : "";
}

/// A listing of the tests, or the process that GoogleTest starts for a death test.
bool is_meant_to_run_no_test() {
  return std::ranges::any_of(command_line(), [](const std::string& word) {
    return word == "--help" || word.starts_with("--gtest_list_tests") || word.starts_with("--gtest_internal_");
  });
}

class ReplayOffer {
 public:
  /// Only here is it known that no body will take it, whatever the framework and its filter.
  ~ReplayOffer() { end_if_untaken(); }

  void end_if_untaken() {
    if (!is_replay_untaken() || !is_first_process() || is_meant_to_run_no_test()) return;
    std::fflush(nullptr);
    write_error("\ntwinrun: FAILED: nothing was replayed. " + why_not_taken() + "\n");
    std::_Exit(EXIT_FAILURE);
  }

  /// It is read again if the program has changed the variable.
  const SavedRun& saved() {
    const std::scoped_lock lock(mutex_);
    if (!saved_ || word_ != replay_variable()) {
      saved_ = load_saved_run(replay_variable());
      word_ = replay_variable();
    }
    return *saved_;
  }

  void decline(std::string name) {
    const std::scoped_lock lock(mutex_);
    decliners_.insert(std::move(name));
  }

  std::atomic<bool> is_taken = false;

 private:
  std::string why_not_taken() try {
    constexpr std::size_t most_names = 5;
    const SavedRun& run = saved();
    std::string text = run.test.empty() ? "TWINRUN_REPLAY belongs to a test that did not run: it may be filtered out, "
                                          "renamed, or in another program.\n"
                                        : "TWINRUN_REPLAY is a replay of " + run.test + " in " + run.program +
                                              ", and " + program_path().filename().string() + " ran no such test.\n";
    if (decliners_.empty()) return text + "No search ran.";
    text += "It is not for ";
    for (std::size_t count = 0; const std::string& name : decliners_) {
      if (count == most_names) return text + " or " + std::to_string(decliners_.size() - count) + " more.";
      text += (count++ == 0 ? "" : ", ") + name;
    }
    return text + ".";
  } catch (const std::invalid_argument& error) {
    return std::string("TWINRUN_REPLAY: ") + error.what();
  }

  std::mutex mutex_;
  std::string word_;
  std::optional<SavedRun> saved_;
  std::set<std::string> decliners_;
};
ReplayOffer replay_offer;

}  // namespace

std::uint64_t owner_of(const TestBody& body) {
  return combine(reports::digest_of(body.name), body.line) % (std::uint64_t{36} * 36 * 36 * 36 * 36);
}

std::vector<std::string> own_arguments() {
  std::vector<std::string> words = command_line();
  if (!words.empty()) words.erase(words.begin());
  std::erase_if(words, [](const std::string& word) { return word.starts_with("--gtest_"); });
  return words;
}

std::vector<std::string> command_of(const TestBody& body) {
  std::vector<std::string> words = command_line();
  if (body.filter.empty()) return words;
  words.resize(1);
  for (std::string& word : own_arguments()) words.push_back(std::move(word));
  words.emplace_back(body.filter);
  return words;
}

std::vector<std::string> repeating_command(const reports::Failure& failure, const TestBody& body) {
  std::vector<std::string> words = command_of(body);
  words.insert(words.begin(), "TWINRUN_REPLAY=" + (failure.replay_file.empty() ? replay_word(failure.replay_token)
                                                                               : failure.replay_file));
  if (!failure.runtime.empty()) words.insert(words.begin(), "TWINRUN_RUNTIME=" + failure.runtime);
  return words;
}

std::string replay_word(const std::string& token, std::size_t longest) {
  if (token.size() <= longest) return token;
  KeptFile file(".token");
  file.append(token);
  const std::string_view path = file.finish();
  return path.empty() ? token : std::string(path);
}

SavedRun load_saved_run(std::string_view word) {
  std::error_code ignored;
  const bool is_path = word.contains('/') || word.ends_with(".json") || std::filesystem::exists(word, ignored);
  if (!is_path) return {search::parse_token(word)};
  const std::string path(word);
  const std::ifstream file(path);
  if (!file || !std::filesystem::is_regular_file(path, ignored)) throw std::invalid_argument("cannot read " + path);
  const std::string text = (std::ostringstream() << file.rdbuf()).str();
  return text.contains('{') || word.ends_with(".json") ? saved_run_in(text, path) : SavedRun{search::parse_token(text)};
}

const SavedRun* offered_replay() try {
  return replay_variable().empty() ? nullptr : &replay_offer.saved();
} catch (const std::invalid_argument&) {
  take_replay();
  throw;
}

void take_replay() { replay_offer.is_taken = true; }
void end_if_replay_is_untaken() { replay_offer.end_if_untaken(); }
bool is_replay_untaken() { return !replay_offer.is_taken && !replay_variable().empty(); }

void decline_replay(const TestBody& body) {
  replay_offer.decline(!body.is_named ? "the search at line " + std::to_string(body.line) : std::string(body.name));
}

}  // namespace twinrun::detail
