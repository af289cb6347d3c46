#pragma once

#include <atomic>
#include <string>

#include <twinrun/search/token.hpp>

#include "assertions.hpp"

namespace twinrun::detail {

/// If the process crashes while this lives, the steps of the run under way go to standard error as a command to paste.
class CrashNotice {
 public:
  /// It borrows all four. `command` is what follows the assignment of TWINRUN_REPLAY.
  CrashNotice(const search::TokenHeader& header, const search::Schedule& schedule, const std::string& command,
              const Assertions& assertions);
  CrashNotice(const CrashNotice&) = delete;
  CrashNotice& operator=(const CrashNotice&) = delete;
  ~CrashNotice();

  /// Safe in a signal handler.
  void print() const;

 private:
  void print_token(const search::TokenHeader& header) const;

  const search::TokenHeader& header_;
  const search::Schedule& schedule_;
  const std::string& command_;
  const Assertions& assertions_;
  std::atomic<const CrashNotice*>* slot_ = nullptr;
};

}  // namespace twinrun::detail
