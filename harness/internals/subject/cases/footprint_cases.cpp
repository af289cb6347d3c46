// Cases for what a seeded step tells the search. Exhaustive search tries only one order of steps that seem to commute,
// so it misses an outcome if an operation keeps quiet about something that it touches.
#include <array>
#include <csignal>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <tuple>

#include <twinrun/net/blocking.hpp>
#include <twinrun/strategies/exhaustive.hpp>
#include <twinrun/twinrun.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

using Act = std::function<void(int own)>;

/// `program` gives a text that depends on which of two tasks was first to act.
void require_both_orders(const Setup& setup, const char* what, const std::function<std::string()>& program) {
  std::set<std::string> seen;
  strategies::Exhaustive walk;
  while (!walk.finished() && seen.size() < 2) {
    std::string outcome;
    const detail::Ending ending = execute(setup, {.seeded = {.strategy = &walk}}, [&] { outcome = program(); });
    require(ending.execution.events.empty(), "a run keeps a trace only if asked to");
    if (ending.execution.outcome.verdict == Verdict::pass) seen.insert(outcome);
  }
  require(seen.size() == 2, std::string("exhaustive search tries both orders of ") + what);
}

/// Each acts within a step that touches nothing else that is shared.
void act_in_two_tasks(const Act& act) {
  const auto act_as = [&](int own) { return [&act, own] { Atomic<int>().store(1), act(own); }; };
  together({{"first", act_as(0)}, {"second", act_as(1)}});
}

std::string order_of(const Act& act) {
  std::string order;
  act_in_two_tasks([&](int own) { act(own), order += std::to_string(own); });
  return order;
}

void footprints_of_calls(const Setup& setup) {
  require_both_orders(setup, "looks at the clock", [] { return order_of([](int) { now(); }); });
  require_both_orders(setup, "blocking calls", [] { return order_of([](int) { blocking([] {}); }); });
  require_both_orders(setup, "wake-ups", [] { return order_of([waker = Waker()](int) { waker.wake(); }); });
  require_both_orders(setup, "signals", [] {
    const SignalListener listener{SIGUSR1};
    return order_of([](int) { raise_user_signal(SIGUSR1); });
  });
  require_both_orders(setup, "takers of a signal", [] {
    const SignalListener listener{SIGUSR1};
    raise_user_signal(SIGUSR1), raise_user_signal(SIGUSR1);
    return order_of([&](int) { listener.wait().value(); });
  });
}

void footprints_of_owners(const Setup& setup) {
  require_both_orders(setup, "the last ends of a channel", [] {
    auto [sender, receiver] = channel<int>(0);
    std::array senders = {sender, sender, std::move(sender)};
    return order_of([&](int own) { senders.at(own) = {}; });
  });
  require_both_orders(setup, "a scope's objects",
                      [] { return scope([](Scope& outer) { return order_of([&](int) { outer.make<int>(); }); }); });
  require_both_orders(setup, "the last handles of a result", [] {
    return scope([](Scope& outer) {
      std::array<TaskHandle, 2> handles;
      handles.fill(outer.spawn([] { return std::string("has a destructor"); }));
      handles[0].wait();
      return order_of([&](int own) { handles.at(own) = {}; });
    });
  });
  require_both_orders(setup, "takers of a result", [] {
    return scope([](Scope& outer) {
      const auto maker = outer.spawn([] { return std::make_unique<int>(); });
      maker.wait();
      std::string taker;
      act_in_two_tasks([&](int own) { throws([&] { maker.join(), taker = std::to_string(own); }); });
      return taker;
    });
  });
}

bool on_seeded_p2(const Setup& setup) { return setup.mode == Setup::Mode::seeded && setup.runtime == Runtime::p2; }

constexpr auto listed_footprint_cases = std::to_array<Case>({
    {.name = "footprints_of_calls", .suits = on_seeded_p2, .cost = 1000, .main = footprints_of_calls},
    {.name = "footprints_of_owners", .suits = on_seeded_p2, .cost = 1000, .main = footprints_of_owners},
});

}  // namespace

std::span<const Case> footprint_cases() { return listed_footprint_cases; }

}  // namespace twinrun::internals
