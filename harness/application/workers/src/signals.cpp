#include "signals.hpp"

namespace twinrun::workers {

Signals::Signals() {
  sigemptyset(&awaited_);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&awaited_, signal);
  // A blocked signal is kept even if it is ignored, and `nohup` ignores this one.
  struct sigaction hang_up{};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&awaited_, SIGHUP);
  // If whoever started us ignored SIGCHLD, the kernel would discard our children's exit statuses.
  std::signal(SIGCHLD, SIG_DFL);
  pthread_sigmask(SIG_BLOCK, &awaited_, &former_mask_);
}

Signals::~Signals() { unblock(); }

int Signals::wait(Seconds longest) const {
  const auto nanoseconds = std::chrono::duration_cast<std::chrono::nanoseconds>(longest).count();
  const timespec timeout{.tv_sec = nanoseconds / std::nano::den, .tv_nsec = nanoseconds % std::nano::den};
  const int signal = sigtimedwait(&awaited_, nullptr, &timeout);
  return signal < 0 || signal == SIGCHLD ? 0 : signal;
}

void Signals::unblock() const { pthread_sigmask(SIG_SETMASK, &former_mask_, nullptr); }

}  // namespace twinrun::workers
