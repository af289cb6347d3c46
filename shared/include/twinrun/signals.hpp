#pragma once

#include <initializer_list>
#include <memory>

#include <twinrun/error.hpp>
#include <twinrun/location.hpp>

namespace twinrun {

/// Lets tasks wait for signals such as SIGTERM. While it lives, those signals are kept for `wait` and have no other
/// effect. Afterwards each has the handler that it had before. It may be made before the run.
class SignalListener {
 public:
  /// Panics if there is no signal, or one that cannot be caught.
  explicit SignalListener(std::initializer_list<int> signals);
  ~SignalListener();
  SignalListener(const SignalListener&) = delete;
  SignalListener& operator=(const SignalListener&) = delete;

  /// Takes a signal that has come, or waits for one. Fails only with `cancelled`, and then takes none.
  [[nodiscard]] Result<int> wait(Location where = {}) const;

 private:
  class Arrivals;
  std::unique_ptr<Arrivals> arrivals_;
};

}  // namespace twinrun
