#pragma once

#include <atomic>
#include <string>

#include <twinrun/detail/function_ref.hpp>
#include <twinrun/search/token.hpp>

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

}  // namespace twinrun::detail
