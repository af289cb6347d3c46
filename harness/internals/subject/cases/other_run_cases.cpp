// Cases in which several runs of one process share something.
#include <thread>

#include <twinrun/backend/handoff.hpp>
#include <twinrun/launch/execute.hpp>
#include <twinrun/twinrun.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

constexpr std::string_view waits_for_others = "a run that waits for another is not deadlocked";

/// A task that waits for another run's task is not deadlocked, and each run may end first.
void runs_share_a_global(Outside& outside) {
  const auto shared = std::make_shared<Global<int>>("shared", 0);
  const auto count = [shared] { shared->with_mut([](int& value) { ++value, yield(); }).value(); };
  outside.start([count] {
    // The auditor keeps books on one run of P2.
    const Verdict verdict = launch::execute(Runtime::p1, {}, count).execution.outcome.verdict;
    require(verdict == Verdict::pass, waits_for_others);
  });
  count();
}

/// The other run lives on until this one has had the lock, so only its unlock can end the wait.
void run_waits_for_another(Outside& outside) {
  struct Shared {
    Global<int> count{"count", 0};
    detail::Handoff is_held, was_had;
  };
  const auto shared = std::make_shared<Shared>();
  outside.start([shared, delay = pick(2) * 10ms] {
    launch::execute(Runtime::p1, {}, [&] {
      shared->count.with_mut([&](int&) { shared->is_held.give(), std::ignore = sleep(delay); }).value();
      shared->was_had.await();
    });
  });
  shared->is_held.await();
  shared->count.with_mut([](int& value) { ++value; }).value();
  shared->was_had.give();
}

/// Each holds what the other wants. So each is stuck, and waits to see what the other does.
void runs_wait_for_each_other(const Setup& setup) {
  std::array locks = {Global<int>("first", 0), Global<int>("second", 0)};
  std::array<detail::Handoff, 2> is_held;
  Score deadlocks;
  const auto cross = [&](int own) {
    const auto held = locks.at(own).lock().value();
    is_held.at(own).give();
    is_held.at(1 - own).await();
    std::ignore = locks.at(1 - own).lock();
  };
  const auto count = [&](const detail::Ending& ending) {
    deadlocks.add(ending.execution.outcome.verdict == Verdict::deadlock);
  };
  {
    Outside outside;
    outside.start([&] { count(launch::execute(Runtime::p1, {}, [&] { cross(0); })); });
    count(execute(setup, {}, [&] { cross(1); }));
  }
  require(deadlocks.get() > 0, "runs that wait for each other are deadlocked");
}

/// Each is stuck by turns. The channel is made by one of them, and reaches the other through a Lazy.
void runs_take_turns(const Setup& setup) {
  const Lazy<std::pair<Sender<int>, Receiver<int>>> ends([] { return channel<int>(0); });
  const auto rally = [&](bool serves) {
    for (int stroke = 0; stroke < 3; ++stroke) {
      if (pick(2) == 1) let_others_settle();
      (stroke % 2 == 0) == serves ? ends->first.send(0).value() : void(ends->second.recv().value());
    }
  };
  const auto check = [](const detail::Ending& ending) {
    require(ending.execution.outcome.verdict == Verdict::pass, waits_for_others);
  };
  std::array<detail::Handoff, 2> has_started;
  const auto play = [&](int own) { has_started.at(own).give(), has_started.at(1 - own).await(), rally(own == 0); };
  Outside outside;
  outside.start([&] { check(launch::execute(Runtime::p1, {}, [&] { play(0); })); });
  check(execute(setup, {}, [&] { play(1); }));
}

/// Threads that the run does not count on end three waits, about when it finds itself stuck.
void signals_meet_a_stuck_run(const Setup& setup) {
  std::array ends = {channel<int>(0), channel<int>(0), channel<int>(0)};
  detail::Handoff has_started;
  detail::Handoff may_end;
  Outside outside;
  outside.start([&] { launch::execute(Runtime::p1, {}, [&] { has_started.give(), may_end.await(); }); });
  has_started.await();
  for (auto& each : ends) outside.start([&each] { std::this_thread::sleep_for(10ms), each.first = {}; });
  const detail::Ending ending = execute(setup, {}, [&] {
    with_scope([&](Scope& scope) {
      for (auto& each : ends) start(scope, {.name = "receiver"}, [&each] { std::ignore = each.second.recv(); });
    });
  });
  may_end.give();
  require(ending.execution.outcome.verdict == Verdict::pass, waits_for_others);
}

/// A seeded run has its own value of each Global, so no free run can be waiting for it.
void deadlock_beside_seeded_run(const Setup& setup) {
  const Global<int> shared("shared", 0);
  detail::Handoff has_started;
  detail::Handoff may_end;
  Outside outside;
  outside.start([&] {
    InOrder in_order;
    launch::execute(Runtime::p1, {.seeded = {.strategy = &in_order}}, [&] { has_started.give(), may_end.await(); });
  });
  has_started.await();
  const auto wait_for_good = [&] { shared.with([](int) {}).value(), std::ignore = Semaphore(0).acquire(); };
  require(execute(setup, {}, wait_for_good).execution.outcome.verdict == Verdict::deadlock,
          "a seeded run does not put off the deadlock of a free one");
  may_end.give();
}

/// Nothing that this run waits for is within the other's reach.
void deadlock_beside_free_run(const Setup& setup) {
  detail::Handoff has_started;
  detail::Handoff may_end;
  Outside outside;
  outside.start([&] { launch::execute(Runtime::p1, {}, [&] { has_started.give(), may_end.await(); }); });
  has_started.await();
  require(
      execute(setup, {}, [] { std::ignore = Semaphore(0).acquire(); }).execution.outcome.verdict == Verdict::deadlock,
      "a run that shares nothing does not wait for the others");
  may_end.give();
}

/// The run was stuck when the first signal came, and has a timer when the second does.
void signal_follows_a_stuck_spell(const Setup& setup) {
  std::array ends = {channel<int>(0), channel<int>(0)};
  detail::Handoff has_started;
  Outside outside;
  outside.start([&] {
    launch::execute(Runtime::p1, {}, [&] {
      has_started.give();
      for (auto& each : ends) let_others_settle(), each.first.close();
    });
  });
  has_started.await();
  execute(setup, {}, [&] {
    std::ignore = ends[0].second.recv();
    beside_distant_timer([&] { std::ignore = ends[1].second.recv(); });
  });
}

constexpr auto listed_other_run_cases = std::to_array<Case>({
    {"runs_share_a_global", runs_share_a_global, on_any, 2},
    {"run_waits_for_another", run_waits_for_another, on_any, 2},
    {.name = "runs_wait_for_each_other", .cost = 5, .main = runs_wait_for_each_other},
    {.name = "signals_meet_a_stuck_run", .cost = 3, .main = signals_meet_a_stuck_run},
    {.name = "runs_take_turns", .cost = 5, .main = runs_take_turns},
    {.name = "deadlock_beside_seeded_run", .cost = twice_in_each, .main = deadlock_beside_seeded_run},
    {.name = "deadlock_beside_free_run", .cost = twice_in_each, .main = deadlock_beside_free_run},
    {.name = "signal_follows_a_stuck_spell",
     .suits = on_patient_clock,
     .cost = 20,
     .main = signal_follows_a_stuck_spell},
});

}  // namespace

std::span<const Case> other_run_cases() { return listed_other_run_cases; }

}  // namespace twinrun::internals
