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
#include <twinrun/platform/process.hpp>
#include <twinrun/reports/digest.hpp>

#include "platform/last_acts.hpp"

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
  ~ReplayOffer() {
    if (is_taken || replay_variable().empty() || !is_first_process() || is_meant_to_run_no_test()) return;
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
    saved();
    std::string text =
        "TWINRUN_REPLAY belongs to a test that did not run: it may be filtered out, renamed, or in "
        "another program.\n";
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

std::vector<std::string> command_of(const TestBody& body) {
  std::vector<std::string> words;
  for (const std::string& word : command_line()) {
    if (body.filter.empty() || !word.starts_with("--gtest_")) words.push_back(word);
  }
  if (!body.filter.empty()) words.emplace_back(body.filter);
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
  const std::ifstream file{std::filesystem::path(word)};
  if (!file) throw std::invalid_argument("cannot read " + std::string(word));
  return {search::parse_token((std::ostringstream() << file.rdbuf()).str())};
}

const SavedRun* offered_replay() try {
  return replay_variable().empty() ? nullptr : &replay_offer.saved();
} catch (const std::invalid_argument&) {
  take_replay();
  throw;
}

void take_replay() { replay_offer.is_taken = true; }
bool is_replay_taken() { return replay_offer.is_taken; }

void decline_replay(const TestBody& body) {
  replay_offer.decline(body.filter.empty() ? "the search at line " + std::to_string(body.line)
                                           : std::string(body.name));
}

}  // namespace twinrun::detail
