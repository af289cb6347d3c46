// A signal may interrupt the program's code. If its handler is one of twinrun's, such as that of the watch for hangs,
// what it then calls must not be taken for the program's doing.
#include <array>
#include <csignal>

#include "../interception.hpp"
#include "exits.hpp"

namespace twinrun::plain {
namespace {

using SignalHandler = void (*)(int, siginfo_t*, void*);
constinit std::array<std::atomic<SignalHandler>, NSIG> own_handlers{};

void call_own_handler(int signal, siginfo_t* info, void* context) {
  const RunningAs twinrun(nullptr);
  own_handlers[signal].load()(signal, info, context);
}

}  // namespace

extern "C" int sigaction(int signal, const struct ::sigaction* action, struct ::sigaction* before) noexcept {
  const auto real = REAL_AS(int(int, const struct ::sigaction*, struct ::sigaction*), "sigaction");
  if (signal <= 0 || signal >= NSIG || is_crash(signal)) return real(signal, action, before);
  const SignalHandler own_before = own_handlers[signal];
  struct ::sigaction wrapped{};
  if (action && own_code.contains(reinterpret_cast<std::uintptr_t>(action->sa_sigaction))) {
    own_handlers[signal] = action->sa_sigaction;
    wrapped = *action;
    wrapped.sa_sigaction = call_own_handler;
    action = &wrapped;
  }
  const int result = real(signal, action, before);
  if (result == 0 && before && before->sa_sigaction == call_own_handler) before->sa_sigaction = own_before;
  return result;
}

}  // namespace twinrun::plain
