#pragma once

#include <csignal>

#include <twinrun/workers/job.hpp>

namespace twinrun::workers {

/// Blocks the signals that a pool waits for, so that none arrives between a check and a wait, and no handler is needed.
class Signals {
 public:
  Signals();
  ~Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;

  /// Until a child ends, a signal asks to stop, or the time is up. Gives that signal, or 0.
  int wait(Seconds longest) const;

  /// Also what a new worker does first.
  void unblock() const;

 private:
  sigset_t awaited_{};
  sigset_t former_mask_{};
};

}  // namespace twinrun::workers
