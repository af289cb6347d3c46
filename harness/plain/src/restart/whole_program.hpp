#pragma once

#include <unistd.h>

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
  /// Before any of the program's constructors has run.
  WholeProgram(MainFunction* main, int count, char** words);

  /// From its constructors to its destructors.
  detail::Ending execute(const detail::RuntimeEntry& runtime, const detail::Settings& settings);

 private:
  void run_main_thread();

  MainFunction* main_;
  std::vector<std::string> words_;
  std::vector<std::string> own_words_;  ///< The program may change these.
  std::vector<char*> arguments_;
  CapturedOutput output_{STDOUT_FILENO};
  CapturedOutput errors_{STDERR_FILENO};
  int first_free_descriptor_;
  bool catches_crashes_ = false;
  Snapshot snapshot_;
};

}  // namespace twinrun::plain
