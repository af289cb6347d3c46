#pragma once

#include <optional>
#include <string>
#include <vector>

#include <twinrun/core/run.hpp>

#include "captured_output.hpp"
#include "snapshot.hpp"

namespace twinrun::plain {

using MainFunction = int(int, char**, char**);

/// A program with an ordinary `main`, which can be executed any number of times in this process.
class WholeProgram {
 public:
  /// Before any of the program's constructors has run. Unless it `captures`, the program prints as it would by itself.
  WholeProgram(MainFunction* main, int count, char** words, bool captures);

  /// From its constructors to its destructors.
  detail::Ending execute(const detail::RuntimeEntry& runtime, const detail::Settings& settings);

 private:
  detail::Ending execute_once(const detail::RuntimeEntry& runtime, const detail::Settings& settings);
  void find_racing_accesses(const detail::RuntimeEntry& runtime, detail::Settings settings);
  void capture(bool captures);
  void run_main_thread();
  void add_output(trace::Execution& execution, bool traced) const;

  MainFunction* main_;
  std::vector<std::string> words_;
  std::vector<std::string> own_words_;  ///< The program may change these.
  std::vector<char*> variables_;        ///< Of the environment.
  std::vector<char*> arguments_;
  std::optional<CapturedOutput> output_;
  std::optional<CapturedOutput> errors_;
  int first_free_descriptor_ = 0;
  bool knows_racing_accesses_ = false;
  bool catches_crashes_ = false;
  Snapshot snapshot_;
};

}  // namespace twinrun::plain
