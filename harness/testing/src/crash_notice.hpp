#pragma once

#include <atomic>
#include <string>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/search/token.hpp>
#include <twinrun/trace/execution.hpp>

#include "assertions.hpp"

namespace twinrun::detail {

/// If the process crashes while this lives, `last_words` is called in the signal handler.
class CrashNotice {
 public:
  explicit CrashNotice(FunctionRef<void()> last_words);
  CrashNotice(const CrashNotice&) = delete;
  CrashNotice& operator=(const CrashNotice&) = delete;
  ~CrashNotice();

  void announce() const { last_words_(); }

 private:
  FunctionRef<void()> last_words_;
  std::atomic<const CrashNotice*>* slot_ = nullptr;
};

/// Gives the steps so far to the command, if that started the program, and otherwise to standard error as a line to
/// paste. `command` is what follows the assignment of TWINRUN_REPLAY there. Safe in a signal handler.
void print_crash(search::TokenHeader header, const search::Schedule& schedule, const std::string& command,
                 const Assertions& assertions);

/// What can be told of the run in which the calling thread has just crashed: the line in `place`, the stack in
/// `remark`, and if the run is traced, its steps and notes. This allocates, so after a crash it may fail, and it has
/// the process killed if it takes long.
trace::Execution examine_crash();

}  // namespace twinrun::detail
