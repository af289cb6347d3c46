// `arm`, `disarm` and `yield`. None of these asks how late a timer is, since a busy machine may make any late.
#include <array>
#include <atomic>
#include <deque>
#include <functional>
#include <thread>
#include <utility>

#include "checking.hpp"

namespace twinrun::candidate {
namespace {

class Alarm final : public backend::Timer {
 public:
  Alarm(backend::Instant due, std::function<void()> ring) : Timer(due), ring_(std::move(ring)) {}
  void fire() noexcept override { ring_(); }

 private:
  std::function<void()> ring_;
};

void timers_fire(Runtime runtime) {
  run_on(runtime, [] {
    backend::Backend& clock = *own_task().backend;
    // The runtime is now asleep until this timer, and has to hear of each earlier one.
    Alarm distant(clock.now() + 1h, [] {});
    clock.arm(distant);
    std::ignore = sleep(2ms);

    const backend::Instant start = clock.now() + 30ms;
    std::atomic<int> fired = 0;
    std::atomic<bool> was_early = false;
    std::atomic<bool> was_out_of_order = false;
    std::deque<Alarm> alarms;
    for (const int place : {3, 0, 4, 1, 2}) {
      const backend::Instant due = start + place * 300us;
      clock.arm(alarms.emplace_back(due, [&, place, due] {
        if (clock.now() < due) was_early = true;
        if (fired++ != place) was_out_of_order = true;
      }));
    }
    const bool were_armed_in_time = clock.now() < start;
    // It does not wait, since a runtime that falls idle may look at its timers in any case.
    while (fired < std::ssize(alarms)) yield();
    for (Alarm& alarm : alarms) clock.disarm(alarm);
    clock.disarm(distant);
    require(!was_early, "a timer fired before its deadline");
    require(fired == std::ssize(alarms), "a timer fired twice");
    require(!was_out_of_order || !were_armed_in_time, "timers fired out of the order of their deadlines");
  });
}

void disarm_is_final(Runtime runtime) {
  enum class State : std::uint8_t { armed, firing, fired };
  // A faulty runtime may still use these after the run.
  static std::deque<Alarm> alarms;
  static std::atomic<State> state;
  run_on(runtime, [] {
    backend::Backend& clock = *own_task().backend;
    const auto arm = [&](std::chrono::nanoseconds delay) -> Alarm& {
      state = State::armed;
      clock.arm(alarms.emplace_back(clock.now() + delay, [] {
        state = State::firing;
        std::this_thread::sleep_for(10ms);
        state = State::fired;
      }));
      return alarms.back();
    };
    Alarm& slow = arm(1ms);
    while (state == State::armed) yield();
    clock.disarm(slow);
    require(state == State::fired, "disarm returned while the timer was still firing");
    clock.disarm(arm(20ms));
    const State at_disarm = state;
    std::ignore = sleep(40ms);
    require(state == at_disarm, "a timer fired after its disarm");
  });
}

/// A runtime that lets no other task or timer in hangs here.
void turns_end(Runtime runtime) {
  for (const auto spin : {+[] { yield(); }, +[] { std::ignore = cancelled(); }}) {
    run_on(runtime, [spin] {
      constexpr int spinners = 16;
      std::atomic<int> arrived = 0;
      scope([&](Scope& tasks) {
        for (int made = 0; made < spinners; ++made) {
          tasks.spawn([&] {
            for (++arrived; arrived <= spinners;) spin();
          });
        }
        std::ignore = sleep(1ms);
        ++arrived;
      });
      own_task().budget = 0;
      std::ignore = cancelled();
      require(own_task().budget > 0, "yield did not begin a new turn");
    });
  }
}

constexpr auto listed_timer_contracts = std::to_array<Contract>({
    {"timers_fire", "timers-fire", timers_fire},
    {"disarm_is_final", "disarm-is-final", disarm_is_final},
    {"turns_end", "turns-end", turns_end},
});

}  // namespace

std::span<const Contract> timer_contracts() { return listed_timer_contracts; }

}  // namespace twinrun::candidate
