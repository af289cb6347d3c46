// Cases in which a wake-up races with something else: a migration, a timer, a cancellation, the end of the run.
#include <array>
#include <memory>
#include <tuple>

#include <twinrun/backend/handoff.hpp>
#include <twinrun/cancellation.hpp>
#include <twinrun/channel.hpp>
#include <twinrun/condvar.hpp>
#include <twinrun/effects.hpp>
#include <twinrun/select.hpp>
#include <twinrun/semaphore.hpp>

#include "case.hpp"
#include "machine/machine.hpp"

namespace twinrun::internals {
namespace {

using namespace std::chrono_literals;

void roam_meets_wake_up(Outside& outside) {
  constexpr unsigned times = 6;
  with_scope([&](Scope& scope) {
    const TaskHandle roamer = start(scope, {.name = "roamer"}, [] {
      for (unsigned move = 1; move <= times; ++move) roam(move % 2);
      suspend();
    });
    outside.start([waker = Waker(roamer)] {
      for (unsigned sent = 0; sent < times; ++sent) {
        waker.wake();
        detail::sync::yield_thread();
      }
    });
    for (unsigned sent = 0; sent < times; ++sent) {
      resume(roamer);
      yield();
    }
  });
}

/// Suspends again and again, each time after asking the outside for one wake-up.
void take_wake_ups(Outside& outside, void (*deliver)(const Waker&)) {
  constexpr int wake_ups = 6;
  const auto request = std::make_shared<detail::Handoff>();
  bool finished = false;
  const auto keep_queues_busy = [&] {
    while (!finished) yield();
  };
  const auto sleeper = [&] {
    outside.start([waker = Waker(), request, deliver] {
      for (int sent = 0; sent < wake_ups; ++sent) {
        request->await();
        deliver(waker);
      }
    });
    for (int taken = 0; taken < wake_ups; ++taken) {
      request->give();
      suspend();
    }
    finished = true;
  };
  together({{"sleeper", sleeper}, {"yielder", keep_queues_busy}, {"yielder", keep_queues_busy}});
}

void woken_by_thread(Outside& outside) {
  take_wake_ups(outside, [](const Waker& waker) { waker.wake(); });
}

void woken_by_signal_handler(Outside& outside) {
  take_wake_ups(outside, [](const Waker& waker) { Machine::active().interrupt([&] { waker.wake(); }); });
}

void waker_outlives_run(Outside& outside) {
  outside.start([waker = Waker()] {
    for (int sent = 0; sent < 3; ++sent) waker.wake();
  });
  suspend();
}

void last_waker_is_dropped(Outside& outside) {
  outside.start([waker = Waker()] {});
  roam(1);
  suspend();
}

void take_naps() {
  for (const auto duration : {0us, 30us, 20'000us}) {
    const auto before = now();
    std::ignore = sleep(duration);
    const auto took = now() - before;
    require(took >= duration, "no timer fires early");
    require(took < 1min, "no worker sleeps through a timer");
  }
}

void timers(Outside&) {
  with_scope([&](Scope& scope) {
    const TaskHandle distant = start(scope, {.name = "distant"}, [] { std::ignore = sleep(1h); });
    start(scope, {.name = "napper", .domain = 1}, take_naps);
    take_naps();
    distant.cancel();
  });
}

/// The worker that was waiting for the timers is the one that gets blocked, so another has to take over.
void timers_beside_blocked_worker(Outside&) {
  for (int round = 0; round < 2; ++round) {
    std::ignore = sleep(1ms);
    block_until_helped(take_naps);
  }
}

/// Each value is sent and received, or neither, whichever of a peer, a timer and a cancellation comes first.
void cancellation(Outside&) {
  auto first = channel<int>(0);
  auto second = channel<int>(1);
  int balance = 0;
  const auto count = [&](int change) { return [&balance, change](auto result) { balance += result ? change : 0; }; };
  with_scope([&](Scope& scope) {
    start(scope, {.name = "sender"}, [&] {
      for (int value = 0; value < 4; ++value) {
        std::ignore = select(on_send(first.first, value, count(1)), on_send(second.first, value, count(1)));
      }
    });
    start(scope, {.name = "receiver"}, [&] {
      for (int tried = 0; tried < 4; ++tried) {
        std::ignore = select(on_recv(second.second, count(-1)), on_recv(first.second, count(-1)), after(20us, [] {}));
      }
    });
    for (int tried = 0; tried < 2; ++tried) count(-1)(timeout(20us, [&] { return first.second.recv(); }));
    scope.cancel();
  });
  count(-1)(second.second.try_recv());
  require(balance == 0, "no value is lost or doubled");
}

void contended_locks(Outside&) {
  RawMutex mutex;
  Condvar changed;
  Semaphore room(2);
  int turn = 0;
  int inside = 0;
  const auto in_turn = [&](int own) {
    std::ignore = mutex.lock();
    while (turn != own) std::ignore = changed.wait(mutex);
    require(++inside == 1, "a mutex has one holder");
    ++turn;
    changed.notify_all();
    yield();
    --inside;
    mutex.unlock();
    const std::size_t permits = own == 0 ? 2 : 1;
    std::ignore = room.acquire(permits);
    yield();
    room.release(permits);
  };
  together({{"third", [&] { in_turn(2); }}, {"second", [&] { in_turn(1); }}, {"first", [&] { in_turn(0); }}});
}

/// Whoever has seen the last use of an object may destroy it, while the other side is still returning from its call.
void destroyed_after_use(Outside&) {
  with_scope([](Scope& scope) {
    RawMutex mutex;
    {
      Semaphore locked(0);
      start(scope, {.name = "user"}, [&] {
        std::ignore = mutex.lock();
        locked.release();
        mutex.unlock();
      });
      std::ignore = locked.acquire();
    }
    std::ignore = mutex.lock();
    mutex.unlock();
  });
}

void served_in_another_domain(Outside&) {
  struct Where {
    using Answer = unsigned;
  };
  const auto ask = [] { require(perform(Where()) == 1, "a served effect runs in its server"); };
  serve<Where>(
      {.name = "server", .domain = 1}, [](Where&) { return current_domain(); },
      [&] { together({{"first", ask}, {"second", ask}}); });
}

/// The verdict cancels both waits, and then the tasks have to be unwound.
void deadlock_across_domains(Outside&) {
  Semaphore never(0);
  const auto wait_in = [&](unsigned domain) {
    roam(domain);
    std::ignore = never.acquire();
    suspend();
  };
  together({{"here", [&] { wait_in(0); }}, {"there", [&] { wait_in(1); }}});
}

constexpr auto listed_waking_cases = std::to_array<Case>({
    {.name = "roam_meets_wake_up", .program = roam_meets_wake_up, .domains = 2},
    {"woken_by_thread", woken_by_thread},
    {"woken_by_signal_handler", woken_by_signal_handler},
    {"waker_outlives_run", waker_outlives_run},
    {.name = "last_waker_is_dropped", .program = last_waker_is_dropped, .domains = 2, .verdict = Verdict::deadlock},
    {.name = "timers", .program = timers, .domains = 2},
    {"timers_beside_blocked_worker", timers_beside_blocked_worker},
    {"cancellation", cancellation},
    {"contended_locks", contended_locks},
    {"destroyed_after_use", destroyed_after_use},
    {.name = "served_in_another_domain", .program = served_in_another_domain, .domains = 2},
    {.name = "deadlock_across_domains", .program = deadlock_across_domains, .domains = 2, .verdict = Verdict::deadlock},
});

}  // namespace

std::span<const Case> waking_cases() { return listed_waking_cases; }

}  // namespace twinrun::internals
