// `park`, `unpark`, `trigger` and `roam`.
#include <pthread.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "checking.hpp"

namespace twinrun::candidate {
namespace {

constexpr const char* signal_was_lost = "a task stayed parked, although its signal had been sent";

void early_signal(Runtime runtime) {
  require_no_deadlock("a signal that came before its park was lost", [&] {
    run_on(runtime, [] {
      resume(this_task());
      suspend();
      Waker().wake();
      suspend();
      scope([](Scope& tasks) { resume(tasks.spawn([] { suspend(); })); });
      // No operation of the API can make sure that a wake comes first.
      backend::Schedulable& self = own_task();
      self.backend->unpark(self, backend::Signal::wake);
      self.backend->park(self, backend::Signal::wake);
    });
  });
}

void signals_apart(Runtime runtime) {
  require_no_deadlock("a resume was used up by another wait", [&] {
    run_on(runtime, [] {
      const TaskHandle sleeper = this_task();
      const auto before = now();
      resume(sleeper);
      scope([&](Scope& tasks) {
        tasks.spawn([&] { resume(sleeper); });
        std::ignore = sleep(20ms);
        require(now() - before >= 20ms, "a resume ended a park for a wake");
      });
      suspend();
      std::atomic<bool> was_resumed_again = false;
      scope([&](Scope& tasks) {
        tasks.spawn([&] { std::ignore = sleep(10ms), was_resumed_again = true, resume(sleeper); });
        suspend();
        require(was_resumed_again, "two early resumes counted as two");
      });
    });
  });
}

/// The thread signals as soon as the task says that it is about to park, a little later in each round.
void signal_meets_park(Runtime runtime) {
  constexpr int rounds = 2'000;
  require_no_deadlock(signal_was_lost, [&] {
    run_on(runtime, [] {
      std::atomic<int> round = 0;
      const std::jthread sender([&round, waker = Waker()](const std::stop_token& stop) {
        for (int sent = 1; sent <= rounds; ++sent) {
          while (round < sent && !stop.stop_requested()) std::this_thread::yield();
          for (int pause = 0; pause < sent % 100; ++pause) std::ignore = round.load();
          waker.wake();
        }
      });
      while (round++ < rounds) suspend();
    });
    run_on(runtime, [] {
      const auto ends = channel<int>(0);
      const auto send = [&] {
        for (int sent = 0; sent < rounds; ++sent) ends.first.send(sent).value();
      };
      const auto receive = [&] {
        for (int received = 0; received < rounds; ++received) std::ignore = ends.second.recv();
      };
      together({send, receive, send, receive});
    });
  });
}

/// Each signal interrupts whichever thread last ran the task that keeps the runtime busy.
void trigger_in_handler(Runtime runtime) {
  constexpr int rounds = 300;
  static std::atomic<const Waker*> waker;
  static std::atomic<int> handled;
  std::signal(SIGUSR1, [](int) { waker.load()->wake(), ++handled; });
  require_no_deadlock(signal_was_lost, [&] {
    run_on(runtime, [] {
      const Waker own;
      waker = &own;
      handled = 0;
      std::atomic<int> round = 0;
      std::atomic<pthread_t> busy_thread = pthread_t();
      const std::jthread sender([&](const std::stop_token& stop) {
        for (int sent = 1; sent <= rounds; ++sent) {
          while ((round < sent || busy_thread == pthread_t()) && !stop.stop_requested()) std::this_thread::yield();
          if constexpr (detail::has_threads) {  // The web has no such function.
            if (!stop.stop_requested()) pthread_kill(busy_thread, SIGUSR1);
          }
        }
      });
      const auto keep_busy = [&] {
        // Through a pointer, since the compiler takes the thread for the same throughout a function.
        static pthread_t (*volatile const present_thread)() = pthread_self;
        while (handled < rounds) busy_thread = present_thread(), yield();
      };
      scope([&](Scope& tasks) {
        tasks.spawn([&] { keep_busy(); });
        while (round++ < rounds) suspend();
      });
    });
  });
}

void roam_arrives(Runtime runtime) {
  require_no_deadlock(signal_was_lost, [&] {
    const auto roam_about = [] {
      const TaskHandle roamer = this_task();
      for (unsigned move = 1; move <= 300; ++move) {
        scope([&](Scope& tasks) {
          tasks.spawn({.domain = move % 3}, [&] { resume(roamer); });
          roam(move % 3);
          suspend();
        });
      }
    };
    run_on(runtime, roam_about, 3);
  });
}

constexpr auto listed_signal_contracts = std::to_array<Contract>({
    {"early_signal", "early-signal", early_signal},
    {"signals_apart", "signals-apart", signals_apart},
    {"signal_meets_park", "early-signal", signal_meets_park, Needs::threads},
    {"trigger_in_handler", "trigger-in-handler", trigger_in_handler, Needs::threads},
    {"roam_arrives", "roam-arrives", roam_arrives, Needs::domains},
});

}  // namespace

std::span<const Contract> signal_contracts() { return listed_signal_contracts; }

}  // namespace twinrun::candidate
