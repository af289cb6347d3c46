#pragma once

#include <functional>
#include <string>
#include <vector>

#include <twinrun/detail/list.hpp>

namespace twinrun::detail {

/// Has a function called whenever the process gets one of some signals. A signal goes to all its subscriptions, oldest
/// first, and gets its earlier handler back when the last of them ends.
class SignalSubscription : public Link<SignalSubscription> {
 public:
  /// `react` runs in the handler. Throws Panic if a signal cannot be handled.
  SignalSubscription(std::vector<int> signals, std::function<void(int)> react);
  /// When this returns, `react` is not running.
  ~SignalSubscription();
  SignalSubscription(const SignalSubscription&) = delete;
  SignalSubscription& operator=(const SignalSubscription&) = delete;

 private:
  static void on_signal(int signal);

  std::vector<int> signals_;
  std::function<void(int)> react_;
};

/// For the rest of the process, has a thread of its own call `react` after each such signal. Only the first call for a
/// signal counts.
void call_after_signal(int signal, void (*react)());

/// Such as `SIGTERM`.
std::string signal_name(int signal);

}  // namespace twinrun::detail
