// What twinrun::testing asks of a test framework. It is compiled without one, so a header supplies the code.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace twinrun::detail {

/// What a framework's assertion says when it fails without throwing.
struct Complaint {
  std::string message;
  std::string file;
  std::uint32_t line = 0;
};

/// How to start this program so that it runs only some of its tests.
struct Selection {
  std::vector<std::string> arguments;
  std::vector<std::string> variables;  ///< NAME=value sets one, and NAME alone removes one.
};

class TestFramework {
 public:
  /// The name of the test that is running. Empty if there is none.
  virtual std::string current_test() const = 0;
  /// Those that the program would run.
  virtual std::set<std::string> selected_tests() const = 0;
  virtual Selection only(const std::string& test) const = 0;
  /// The tests that should run and have not yet passed, the current one included.
  virtual Selection unfinished_tests() const = 0;

  /// Until `restore`, the failed assertions of all threads go to `hear`. Those that it declines are only put off.
  virtual void divert(std::function<bool(Complaint)> hear) = 0;
  /// Makes the framework forget what failed in the run before.
  virtual void begin_run() = 0;
  /// Whether the run under way asked to skip the test.
  virtual bool wants_skip() const = 0;
  /// `skips` says whether to grant that wish.
  virtual void restore(bool skips) = 0;
  /// Fails the current test.
  virtual void fail(const std::string& report) = 0;

 protected:
  ~TestFramework() = default;
};

// Call these before `main`.
void use_framework(TestFramework& framework);
/// Puts in the program's file the mark by which the command knows that it takes requests.
void mark_as_test_program();
bool declare_test(std::string name, const char* source);

/// If so, call `answer_with_cases` when `selected_tests` is known, and before any test runs.
bool is_asked_for_cases();
[[noreturn]] void answer_with_cases();

/// Fails the process if no test has taken TWINRUN_REPLAY. `exit` does this by itself.
void end_if_replay_is_untaken();

}  // namespace twinrun::detail
