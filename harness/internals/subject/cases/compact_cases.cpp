// Cases for compact stacks. With small sizes a stack is set aside after 20 µs, and overwritten until it is brought
// back.
#include <string>

#include <twinrun/core/task_record.hpp>
#include <twinrun/twinrun.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

bool on_small_p2(const Setup& setup) { return on_p2(setup) && !on_shipped_sizes(setup); }
bool on_patient_p2(const Setup& setup) { return on_p2(setup) && on_patient_clock(setup); }

/// Ends at about the time when a task that began to wait with it is set aside.
void sleep_until_second_look() { sleep(std::chrono::microseconds(10 * (1 + pick(3)))).value(); }

void wake_up_meets_setting_aside(Outside&) {
  Semaphore permits(0);
  together({{"waiter",
             [&] {
               const std::string kept = "kept";
               permits.acquire().value();
               require(kept == "kept", "a task goes on with the stack that it had");
             }},
            {"waker", [&] { sleep_until_second_look(), permits.release(); }}});
}

void resume_meets_setting_aside(Outside&) {
  with_scope([](Scope& scope) {
    const TaskHandle sleeper = start(scope, {.name = "sleeper"}, [] { suspend(); });
    sleep_until_second_look();
    resume(sleeper);
  });
}

void value_meets_setting_aside(Outside&) {
  const auto [sender, receiver] = channel<std::string>(0);
  const bool sender_is_late = pick(2) == 0;
  const auto pass_one = [&](bool is_late, const auto& act) { is_late ? (sleep_until_second_look(), act()) : act(); };
  together({{"sender", [&] { pass_one(sender_is_late, [&] { sender.send("word").value(); }); }},
            {"receiver", [&] {
               pass_one(!sender_is_late, [&] { require(receiver.recv() == "word", "a value arrives whole"); });
             }}});
}

void timers_meet_setting_aside(Outside&) {
  const auto [sender, receiver] = channel<int>(0);
  const auto nothing = [](auto...) { return 0; };
  together({{"selector", [&] { select(on_recv(receiver, nothing), after(30us, nothing)).value(); }},
            {"sleeper", [] { std::ignore = timeout(20us, [] { return shield([] { return sleep(40us); }); }); }}});
}

void deadlock_meets_setting_aside(Outside&) {
  together({{"stuck", [] { std::ignore = shield([] { return Semaphore(0).acquire(); }); }},
            {"last", sleep_until_second_look}});
}

void only_long_waits_are_set_aside(Outside&) {
  const auto look = detail::second_build::sized<std::chrono::microseconds>(500ms, 10us);
  const volatile int* local = nullptr;
  Semaphore has_begun(0);
  with_scope([&](Scope& scope) {
    const TaskHandle sleeper = start(scope, {.name = "sleeper"}, [&] {
      const volatile int own = 0;
      local = &own;
      has_begun.release();
      for (int wait = 0; wait < 2; ++wait) suspend();
    });
    const volatile int lent = 0;
    has_begun.acquire().value();
    for (int wait = 0; wait < 2; ++wait) {
      if (look > 1ms) {
        sleep(look * 0.8).value();
        require(!is_overwritten(*local), "a task keeps its stack during a short wait");
      }
      start(scope, {.name = "watcher"}, [&] {
        sleep(look * 3 + 1ms).value();
        require(is_overwritten(*local), "a stack is set aside during a long wait");
        require(!is_overwritten(lent), "a task with a scope open keeps its stack");
      }).wait();
      resume(sleeper);
    }
  });
}

void dump_meets_setting_aside(Outside&) {
  const volatile int* local = nullptr;
  Semaphore has_begun(0);
  with_scope([&](Scope& scope) {
    const TaskHandle sleeper = start(scope, {.name = "sleeper"}, [&] {
      const volatile int own = 0;
      local = &own;
      has_begun.release();
      suspend();
    });
    has_begun.acquire().value();
    sleep_until_second_look();
    detail::TaskRecord& record = detail::record_of(sleeper);
    record.backend->keep_switched_out(record, [&] {
      record.backend->bring_back(record);
      for (int pause = 0; pause < 4; ++pause) detail::sync::yield_thread();
      require(!is_overwritten(*local), "a stack stays whole while a dump reads it");
    });
    resume(sleeper);
  });
}

void busy_worker_sets_aside(Outside&) {
  const volatile int* local = nullptr;
  with_scope([&](Scope& scope) {
    const TaskHandle sleeper = start(scope, {.name = "sleeper"}, [&] {
      const volatile int own = 0;
      local = &own;
      suspend();
    });
    const auto start_time = now();
    while (!local || !is_overwritten(*local)) {
      require(now() - start_time < 2ms, "a worker that is never idle sets stacks aside too");
      yield();
    }
    resume(sleeper);
  });
}

bool on_one_small_worker(const Setup& setup) {
  return on_small_p2(setup) && on_one_worker(setup) && on_patient_clock(setup);
}

constexpr Case compact(Case plain) { return plain.compact_stacks = true, plain; }

constexpr auto listed_compact_cases = std::to_array<Case>({
    compact({"wake_up_meets_setting_aside", wake_up_meets_setting_aside, on_small_p2, 4}),
    compact({"resume_meets_setting_aside", resume_meets_setting_aside, on_small_p2, 8}),
    compact({"value_meets_setting_aside", value_meets_setting_aside, on_small_p2, 2}),
    compact({"timers_meet_setting_aside", timers_meet_setting_aside, on_small_p2, 10}),
    compact({"deadlock_meets_setting_aside", deadlock_meets_setting_aside, on_small_p2, 4, 1, {}, Verdict::deadlock}),
    compact({"only_long_waits_are_set_aside", only_long_waits_are_set_aside, on_patient_p2, 20}),
    compact({"dump_meets_setting_aside", dump_meets_setting_aside, on_small_p2, 8}),
    compact({"busy_worker_sets_aside", busy_worker_sets_aside, on_one_small_worker, twice_in_each}),
});

}  // namespace

std::span<const Case> compact_cases() { return listed_compact_cases; }

}  // namespace twinrun::internals
