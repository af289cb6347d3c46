// Cases in which tasks block their workers, so that the others have to take over the queues, the timers and the
// descriptors. The auditor checks what the free workers sleep through.
#include <thread>
#include <tuple>

#include <twinrun/core/task_record.hpp>
#include <twinrun/twinrun.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

/// All waits end at its beats, so that several threads get up at once. A beat is longer than a doze.
class Metronome {
 public:
  void sleep_to(int beat) const { std::ignore = sleep_until(at(beat)); }
  void block_to(int beat) const { std::this_thread::sleep_until(at(beat)); }

 private:
  std::chrono::steady_clock::time_point at(int beat) const { return start_ + beat * 5ms; }
  std::chrono::steady_clock::time_point start_ = now();
};

/// Gives the free workers something to watch, while the caller's own is blocked until `beat`.
void block_with_news(const Metronome& metronome, int beat) {
  if (pick(3) == 0) {
    detail::this_record().backend->poller();
    return metronome.block_to(beat);
  }
  std::ignore = timeout(1ms + pick(2) * 3ms, [&] { return metronome.block_to(beat), Result<>(); });
}

/// The worker that wakes for the task was the one that waited for the timers.
void keeper_is_blocked(Outside&) {
  const Metronome metronome;
  with_scope([&](Scope& scope) {
    switch (pick(3)) {
      case 0:
        start(scope, {.name = "napper"}, [&] { metronome.sleep_to(2); });
        break;
      case 1:
        detail::this_record().backend->poller();
        break;
      default:
        return metronome.sleep_to(1), block_with_news(metronome, 3);
    }
    metronome.sleep_to(1);
    metronome.block_to(3);
  });
}

/// One task brings news just as another's worker falls idle, or stops being so.
void news_meets_a_change_of_keeper(Outside&) {
  const Metronome metronome;
  with_scope([&](Scope& scope) {
    start(scope, {.name = "other"}, [&] {
      pick(2) == 0 ? metronome.sleep_to(1) : metronome.block_to(1);
      pick(2) == 0 ? metronome.sleep_to(4) : metronome.block_to(4);
    });
    metronome.block_to(1);
    for (std::size_t pause = pick(4) * 8; pause > 0; --pause) detail::sync::yield_thread();
    block_with_news(metronome, 3);
  });
}

/// The spawner counts on one watcher for several tasks, and that one is blocked by the first.
void watcher_is_blocked(Outside&) {
  const Metronome metronome;
  if (pick(2) == 1) metronome.sleep_to(1);
  with_scope([&](Scope& scope) {
    for (int made = 0; made < 2; ++made) start(scope, {.name = "blocker"}, [&] { metronome.block_to(3); });
    metronome.block_to(3);
  });
}

/// The waker keeps its worker. The second task that it wakes puts the first off, just as the other worker falls idle.
void waker_is_blocked(Outside&) {
  const Metronome metronome;
  const std::size_t sleepers = 1 + pick(2);
  Semaphore permits(0);
  with_scope([&](Scope& scope) {
    for (std::size_t made = 0; made < sleepers; ++made) start(scope, {}, [&] { permits.acquire().value(); });
    start(scope, {.name = "other"}, [&] { metronome.block_to(1); });
    metronome.sleep_to(1);
    for (std::size_t woken = 0; woken < sleepers; ++woken) permits.release();
    metronome.block_to(3);
  });
}

bool on_several_workers(const Setup& setup) { return on_p2(setup) && on_patient_clock(setup) && setup.workers >= 2; }
bool on_three_workers(const Setup& setup) { return on_p2(setup) && setup.workers == 3; }

constexpr auto listed_idling_cases = std::to_array<Case>({
    {"keeper_is_blocked", keeper_is_blocked, on_several_workers, 3},
    {"news_meets_a_change_of_keeper", news_meets_a_change_of_keeper, on_several_workers},
    {"waker_is_blocked", waker_is_blocked, on_several_workers, 3},
    {"watcher_is_blocked", watcher_is_blocked, on_three_workers, 2},
});

}  // namespace

std::span<const Case> idling_cases() { return listed_idling_cases; }

}  // namespace twinrun::internals
