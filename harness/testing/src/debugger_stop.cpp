#include "debugger_stop.hpp"

#include <csignal>
#include <mutex>

namespace twinrun::detail {

// The kernel shows a tracer even those signals that the process ignores.
void stop_in_debugger() {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  struct sigaction ignore{};
  struct sigaction before{};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGTRAP, &ignore, &before);
  std::raise(SIGTRAP);
  // If it is blocked it is now pending, and ignoring it once more drops it.
  sigaction(SIGTRAP, &ignore, nullptr);
  sigaction(SIGTRAP, &before, nullptr);
}

}  // namespace twinrun::detail
