// Cases for what the primitives promise and no scenario can see: the order that they give to plain memory, when they
// may be destroyed, and that no waiter starves.
#include <array>
#include <csignal>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>

#include <twinrun/core/task_record.hpp>
#include <twinrun/twinrun.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

void contended_locks(Outside&) {
  RawMutex mutex;
  Condvar changed;
  Semaphore room(2);
  int turn = 0;
  const auto in_turn = [&](int own) {
    mutex.lock().value();
    while (turn != own) changed.wait(mutex).value();
    ++turn;
    changed.notify_all();
    yield();
    mutex.unlock();
    const std::size_t permits = own == 0 ? 2 : 1;
    room.acquire(permits).value();
    yield();
    room.release(permits);
  };
  together({{"third", [&] { in_turn(2); }}, {"second", [&] { in_turn(1); }}, {"first", [&] { in_turn(0); }}});
}

void readers_and_writers(Outside&) {
  RwLock<int> shared(0);
  const auto write = [&] { ++*shared.lock().value(); };
  const auto read = [&] {
    const auto held = shared.read_lock().value();
    const int first = *held;
    yield();
    require(*held == first, "no writer comes in while a reader holds the lock");
  };
  together({{"reader", read}, {"writer", write}, {"reader", read}, {"writer", write}});
  require(*shared.read_lock().value() == 2, "each writer sees what the one before wrote");
}

/// The first waiter wants more than there is, and the one behind it could go ahead.
void give_up_in_front(const std::function<Result<>()>& want_much, const std::function<void()>& want_little) {
  with_scope([&](Scope& scope) {
    const TaskHandle first =
        start(scope, {.name = "greedy"}, [&] { require(!want_much(), "nobody gets what is not there"); });
    yield();
    start(scope, {.name = "modest"}, want_little);
    yield();
    first.cancel();
  });
}

void waiter_gives_up_in_front(Outside&) {
  Semaphore permits(1);
  give_up_in_front([&] { return permits.acquire(2); }, [&] { permits.acquire().value(); });
  RawRwLock shared;
  shared.read_lock().value();
  give_up_in_front([&] { return shared.lock(); }, [&] { shared.read_lock().value(), shared.read_unlock(); });
  shared.read_unlock();
}

/// A release, a cancellation and a newcomer all meet a waiter.
void waiters_come_and_go(Outside&) {
  Mutex<int> count(0);
  Semaphore permits(0);
  const auto take_part = [&] {
    for (int round = 0; round < 2; ++round) std::ignore = count.with_mut([](int& value) { ++value; });
    if (permits.acquire()) permits.release();
  };
  with_scope([&](Scope& scope) {
    const TaskHandle first = start(scope, {.name = "impatient"}, take_part);
    start(scope, {.name = "patient"}, take_part);
    start(scope, {.name = "canceller"}, [first] { yield(), first.cancel(); });
    count.with_mut([](int& value) { ++value, yield(); }).value();
    permits.release();
  });
}

/// Whoever has heard of a cancellation from another task is cancelled too.
void cancellation_has_one_instant(Outside&) {
  Atomic<bool> heard;
  const auto watch = [&] {
    for (int look = 0; look < 3; ++look) {
      const bool has_heard = heard.load();
      if (cancelled()) return heard.store(true);
      require(!has_heard, "a cancellation takes effect at one instant");
    }
  };
  with_scope([&](Scope& scope) {
    start(scope, {.name = "first", .domain = 1}, watch);
    start(scope, {.name = "second", .domain = 1}, [&] { with_scope([&](Scope&) { watch(); }); });
    scope.cancel();
  });
}

/// Whoever has seen the last use of an object may destroy it, while the other side is still returning from its call.
template <class Object>
void destroy_after(std::unique_ptr<Object> object, void (*use)(Object&), void (*see_use)(Object&)) {
  Object& used = *object;
  with_scope([&](Scope& scope) {
    start(scope, {.name = "user"}, [&] { use(used); });
    see_use(used);
    object.reset();
  });
}

template <class Lock>
void destroy_after_unlock() {
  struct Guarded {
    Lock lock;
    Semaphore locked{0};
  };
  destroy_after<Guarded>(
      std::make_unique<Guarded>(), [](Guarded& it) { it.lock.lock().value(), it.locked.release(), it.lock.unlock(); },
      [](Guarded& it) { it.locked.acquire().value(), it.lock.lock().value(), it.lock.unlock(); });
}

void destroyed_after_use(Outside&) {
  destroy_after_unlock<RawMutex>();
  destroy_after_unlock<RawRwLock>();
  destroy_after<Semaphore>(
      std::make_unique<Semaphore>(0), [](Semaphore& it) { it.release(); }, [](Semaphore& it) { it.acquire().value(); });
}

/// The holder takes the mutex again before the waiter that it woke can run.
void mutex_is_handed_over(Outside&) {
  RawMutex mutex;
  bool has_had_it = false;
  mutex.lock().value();
  with_scope([&](Scope& scope) {
    start(scope, {.name = "waiter"}, [&] { mutex.lock().value(), has_had_it = true, mutex.unlock(); });
    for (int round = 0; !has_had_it; ++round) {
      require(round < 20, "no waiter for a mutex starves");
      yield();
      mutex.unlock();
      mutex.lock().value();
    }
    mutex.unlock();
  });
}

/// Each value owns memory, and the last end of each side closes the channel.
void channel_ends(Outside&) {
  Score received;
  with_scope([&](Scope& scope) {
    const auto [sender, receiver] = channel<std::unique_ptr<int>>(pick(3));
    for (int pair = 0; pair < 2; ++pair) {
      start(scope, {.name = "sender"}, [out = sender] {
        for (int value = 1; value <= 2; ++value) out.send(std::make_unique<int>(value)).value();
      });
      start(scope, {.name = "receiver"}, [&received, in = receiver] {
        while (const auto value = in.recv()) received.add(**value);
      });
    }
  });
  require(received.get() == 6, "each value is received once");
}

void last_receiver_goes(Outside& outside) {
  auto ends = channel<int>(1);
  const auto send = [&] {
    for (int sent = 0; ends.first.send(sent); ++sent) require(sent == 0, "a full channel takes nothing more");
  };
  const auto keep_run_open = [&] {
    outside.start([waker = Waker(), last = std::move(ends.second)]() mutable { last = {}, waker.wake(); });
    suspend();
  };
  together({{"sender", send}, {"waiter", keep_run_open}});
}

/// A result and its handles end in whichever order.
void results_and_handles(Outside&) {
  const auto token = std::make_shared<int>(7);
  with_scope([&](Scope& scope) {
    auto task = scope.spawn({.name = "maker"}, [value = std::make_unique<int>(7)] { return *value; });
    const TaskHandle keeper = start(scope, {.name = "keeper"}, [token] {});
    start(scope, {.name = "watcher"}, [keeper] { keeper.wait(), resume(keeper), keeper.cancel(); });
    require(task.join() == 7, "a join gives the task's result");
  });
  require(token.use_count() == 1, "what a task has captured ends with it");
}

void failing_siblings(Outside&) {
  Semaphore never(0);
  const auto fail = [] { throw std::runtime_error("on purpose"); };
  try {
    together({{"first", fail},
              {"waiter", [&] { together({{"inner", [&] { std::ignore = never.acquire(); }}}); }},
              {"second", fail}});
  } catch (const std::runtime_error&) {
    require(other_failures().size() == 1, "a scope reports each failure once");
    return;
  }
  require(false, "a scope throws its first failure");
}

void latch_and_barrier(Outside&) {
  constexpr int tasks = 3;
  Latch ready(tasks);
  Barrier phase(tasks);
  std::array<int, tasks> rounds{};
  Score last_arrivals;
  const auto take_part = [&](int own) {
    rounds[own] = 1;
    ready.arrive_and_wait().value();
    require(rounds[(own + 1) % tasks] == 1 && ready.try_wait(), "a latch opens when all have counted down");
    last_arrivals.add(phase.arrive_and_wait().value());
    rounds[own] = 2;
    if (own == 0) return phase.arrive_and_drop();
    last_arrivals.add(phase.arrive_and_wait().value());
    require(rounds[(own + 1) % tasks] == 2, "a barrier's round ends when all have arrived");
  };
  require(!ready.try_wait(), "a latch is shut at first");
  together({{"first", [&] { take_part(0); }}, {"second", [&] { take_part(1); }}, {"third", [&] { take_part(2); }}});
  require(last_arrivals.get() == 1 || last_arrivals.get() == 2, "one task of a round is told that it was the last");
}

void contended_lazy(Outside&) {
  const bool first_attempt_fails = choose(2) == 1;
  int attempts = 0;
  const Lazy<std::string> word([&] {
    const int attempt = ++attempts;
    require(sleep(10us).has_value(), "an initialiser is shielded");
    if (first_attempt_fails && attempt == 1) throw std::runtime_error("on purpose");
    return std::string("made once");
  });
  const auto ask = [&] {
    try {
      require(*word == "made once", "each task sees the whole value");
    } catch (const std::runtime_error&) {
      require(first_attempt_fails, "only the initialiser's exception comes out");
    }
  };
  with_scope([&](Scope& scope) {
    start(scope, {.name = "cancelled"}, ask).cancel();
    start(scope, {.name = "asker"}, ask);
    ask();
  });
  require(attempts == (first_attempt_fails ? 2 : 1), "a Lazy is made once");
}

/// The value of a Lazy ends before those that its initialiser used.
void lazy_values_of_seeded_runs(const Setup& setup) {
  std::string order;
  const auto noting = [&](char letter) { return at_destruction([&order, letter] { order += letter; }); };
  detail::LazyCell inner({});
  detail::LazyCell outer({});
  const auto make_outer = [&] { return inner.get([&] { return noting('i'); }, {}), noting('o'); };
  for (int run = 0; run < 2; ++run) {
    execute(setup, {}, [&] {
      outer.get(make_outer, {}), outer.get(make_outer, {});
      detail::LazyCell({}).get([&] { return noting('l'); }, {});
    });
  }
  require(order == "loiloi", "a seeded run has its own value of each Lazy, and ends them latest first");
}

void edges_of_a_latch(Outside&) {
  require(Latch(0).try_wait(), "a latch with a count of 0 is open");
  Latch latch(2);
  latch.count_down(0);
  require(throws([&] { latch.count_down(3); }), "a latch is not counted down below zero");
  latch.count_down();
  require(!timeout(20us, [&] { return latch.wait(); }), "a latch is shut until its count is 0");
  latch.count_down();
  latch.count_down(0);
  require(latch.wait().has_value(), "a latch opens at 0");
}

/// The cancellation may come before the arrival, during the wait, or just as the round ends.
void cancelled_at_a_barrier(Outside&) {
  Barrier phase(2);
  Score passed;
  Score last;
  const auto arrive = [&] {
    const Result<bool> was_last = phase.arrive_and_wait();
    passed.add(was_last.has_value());
    last.add(was_last.value_or(false));
  };
  with_scope([&](Scope& scope) {
    const TaskHandle first = start(scope, {.name = "impatient"}, arrive);
    start(scope, {.name = "patient"}, arrive);
    yield();
    first.cancel();
    first.wait();
    if (last.get() == 0 && passed.get() == 0) arrive();
  });
  require(passed.get() == 2 && last.get() == 1, "a task that gives up at a barrier is not counted");
  with_scope([&](Scope& scope) {
    start(scope, {.name = "stayer"}, arrive);
    start(scope, {.name = "leaver"}, [&] { phase.arrive_and_drop(); }).cancel();
  });
  require(phase.arrive_and_wait() == true, "a task that leaves a barrier is counted no more");
  phase.arrive_and_drop();
  require(throws([&] { phase.arrive_and_drop(); }) && throws([&] { std::ignore = phase.arrive_and_wait(); }),
          "nobody comes to a barrier that all have left");
}

void arms_of_a_select(Outside&) {
  const auto first = channel<int>(1);
  const auto second = channel<int>(1);
  std::string taken;
  const auto take = [&](char arm) { return [&taken, arm](auto...) { taken += arm; }; };
  select(after(9ms, take('x')), after(1ms, take('a')), after(5ms, take('y')), on_recv(first.second, take('z'))).value();
  select(after(0ms, take('x')), otherwise(take('b')), on_recv(first.second, take('y'))).value();
  together({{"selector",
             [&] {
               select(on_recv(second.second, take('x')), on_recv(first.second, take('c')),
                      on_recv(first.second, take('c')))
                   .value();
             }},
            {"closer", [&] { first.first.close(); }}});
  require(taken == "abc", "a select takes a ready arm, or else its default, or else its shortest timer");

  second.first.close();
  for (int round = 0; round < 40; ++round)
    select(on_recv(first.second, take('1')), on_recv(second.second, take('2'))).value();
  require(taken.contains('1') && taken.contains('2'), "a select takes each of its ready arms sometimes");
}

/// A value in the buffer holds the end of a channel on which its sender awaits a reply.
void buffer_goes_with_last_receiver(Outside&) {
  auto requests = channel<Sender<int>>(1);
  auto replies = channel<int>(0);
  requests.first.send(std::move(replies.first)).value();
  together({{"client", [&] { require(!replies.second.recv(), "a request that nobody can receive is destroyed"); }},
            {"server", [&] { requests.second = {}; }}});
}

void signals_reach_a_listener(Outside& outside) {
  const auto listener = std::make_shared<SignalListener>(std::initializer_list<int>{SIGUSR1, SIGUSR2});
  require(!timeout(20us, [&] { return listener->wait(); }), "a wait for a signal can be cancelled");
  for (const int signal : {SIGUSR2, SIGUSR1, SIGUSR2}) raise_user_signal(signal);
  require(listener->wait() == SIGUSR2, "the signal that has been pending for longest comes first");
  require(listener->wait().value() + listener->wait().value() == SIGUSR1 + SIGUSR2, "each signal is taken once");

  const auto raise_twice = [listener] { raise_user_signal(SIGUSR1), raise_user_signal(SIGUSR1); };
  const auto wait = [&] { require(listener->wait() == SIGUSR1, "a signal ends a wait"); };
  const auto never = [](effects::Suspend&) { require(false, "a wait for a signal performs no effect"); };
  if (!detail::this_record().controller)
    outside.start([raise_twice, delay = pick(2) * 10ms] { std::this_thread::sleep_for(delay), raise_twice(); });
  handle<effects::Suspend>(never, [&] {
    together({{"first", wait}, {"second", wait}, {"raiser", [&] {
                                                    detail::this_record().controller ? raise_twice() : void();
                                                  }}});
  });
  require(!timeout(20us, [&] { return listener->wait(); }), "each signal is taken once");
}

constexpr auto listed_primitive_cases = std::to_array<Case>({
    {"contended_locks", contended_locks, on_any, 2},
    {"readers_and_writers", readers_and_writers, on_any, 2},
    {"waiter_gives_up_in_front", waiter_gives_up_in_front, on_any, 5},
    {"waiters_come_and_go", waiters_come_and_go},
    {.name = "cancellation_has_one_instant", .program = cancellation_has_one_instant, .domains = 2},
    {"destroyed_after_use", destroyed_after_use, on_any, 2},
    {"mutex_is_handed_over", mutex_is_handed_over, on_one_worker, 100},
    {"channel_ends", channel_ends, on_any, 2},
    {"last_receiver_goes", last_receiver_goes, on_any, 2},
    {"results_and_handles", results_and_handles, on_any, 2},
    {"failing_siblings", failing_siblings, in_any_mode, 2},
    {"latch_and_barrier", latch_and_barrier, in_any_mode, 2},
    {"contended_lazy", contended_lazy, in_any_mode, 2},
    {.name = "lazy_values_of_seeded_runs", .suits = under_a_seed, .cost = 200, .main = lazy_values_of_seeded_runs},
    {"edges_of_a_latch", edges_of_a_latch, in_any_mode, twice_in_each},
    {"cancelled_at_a_barrier", cancelled_at_a_barrier, in_any_mode, 4},
    {"arms_of_a_select", arms_of_a_select, in_any_mode, twice_in_each},
    {"buffer_goes_with_last_receiver", buffer_goes_with_last_receiver, in_any_mode, 10},
    {"signals_reach_a_listener", signals_reach_a_listener, in_any_mode, 5},
});

}  // namespace

std::span<const Case> primitive_cases() { return listed_primitive_cases; }

}  // namespace twinrun::internals
