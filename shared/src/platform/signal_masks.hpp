#pragma once

#include <pthread.h>

#include <csignal>
#include <initializer_list>

#include <twinrun/platform/sanitizers.hpp>

namespace twinrun::detail {

/// TSan puts a handler off until its thread next synchronises, which one that went back to sleep would never do.
inline constexpr int handler_flags = SA_ONSTACK | (under_tsan ? 0 : SA_RESTART);

/// For the calling thread.
inline void unblock_signals(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

/// While this lives, no handler runs on the calling thread, and the threads that it starts begin likewise.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t before_{};
};

}  // namespace twinrun::detail
