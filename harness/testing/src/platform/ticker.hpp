// Looking at a process that may be stuck. This uses a signal, since a second thread would slow every search down.
#pragma once

#include <chrono>
#include <memory>

namespace twinrun::detail {

/// Has `tick` called at each interval, in a signal handler on the thread that made it. However long the process is
/// stopped, that makes one tick.
class Ticker {
 public:
  class Listener {
   public:
    virtual void tick() noexcept = 0;

   protected:
    ~Listener() = default;
  };

  /// Throws std::system_error.
  Ticker(std::chrono::nanoseconds interval, Listener& listener);
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker();

  /// Starts the interval afresh. From any thread.
  void postpone() noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// These are for a tick.

/// Has each other thread call `visit` in a signal handler, and does not wait for that.
void interrupt_other_threads(void (*visit)());
bool is_being_debugged();

}  // namespace twinrun::detail
