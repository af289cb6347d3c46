// Cases for the ends of channels, the values in them, and the arms of a select.
#include <array>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include <twinrun/twinrun.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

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

void arms_of_a_select(Outside&) {
  const auto first = channel<int>(1);
  const auto second = channel<int>(1);
  std::string taken;
  const auto take = [&](char arm) { return [&taken, arm](auto...) { taken += arm; }; };
  select(after(9ms, take('x')), after(1ms, take('a')), after(5ms, take('y')), on_recv(first.second, take('z'))).value();
  select(after(0ms, take('x')), otherwise(take('b')), on_recv(first.second, take('y'))).value();
  together({{"selector",
             [&] {
               select(on_recv(first.second, take('c')), on_recv(second.second, take('x')),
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

void buffer_outlives_last_sender(Outside&) {
  auto [sender, receiver] = channel<std::unique_ptr<int>>(2);
  sender.send(std::make_unique<int>(7)).value();
  sender = {};
  const Result<std::unique_ptr<int>> value = receiver.recv();
  require(value && **value == 7, "what is buffered can be received after the last sender has gone");
}

/// A close and a cancellation each try to take the waiters out of their queues.
void close_meets_cancellation(Outside&) {
  const auto ends = channel<int>(0);
  const bool sends = pick(2) == 0;
  const auto wait = [&] { require(sends ? !ends.first.send(0) : !ends.second.recv(), "no value comes from nowhere"); };
  with_scope([&](Scope& scope) {
    const TaskHandle waiter = start(scope, {.name = "waiter", .domain = 1}, wait);
    let_others_settle();
    waiter.cancel();
    ends.first.close();
  });
}

/// Two selects name the same channels in opposite orders, and each locks them all.
void selects_cross(Outside&) {
  const std::array ends = {channel<int>(0), channel<int>(0), channel<int>(0)};
  const bool has_third = pick(2) == 1;
  const auto arm = [&](int index) { return on_recv(ends.at(index).second, [](auto) { return false; }); };
  const auto try_in_order = [&](int first, int last) {
    const auto none = [] { return otherwise([] { return true; }); };
    for (int round = 0; round < 4; ++round) {
      require(
          (has_third ? select(arm(first), arm(1), arm(last), none()) : select(arm(first), arm(last), none())).value(),
          "a select with no ready arm takes its default");
    }
  };
  with_scope([&](Scope& scope) {
    start(scope, {.name = "backward", .domain = 1}, [&] { try_in_order(2, 0); });
    try_in_order(0, 2);
  });
}

/// The sender passes over a waiter that is cancelled, which then finds itself out of the queue already.
void cancelled_waiter_is_passed_over(Outside&) {
  const auto ends = channel<int>(0);
  const auto receive = [&] { return ends.second.recv().has_value(); };
  const auto select_one = [&] { return select(on_recv(ends.second, [](auto) {})).has_value(); };
  for (const std::function<bool()>& wait : std::initializer_list<std::function<bool()>>{receive, select_one}) {
    with_scope([&](Scope& scope) {
      const TaskHandle first =
          start(scope, {.name = "impatient"}, [&] { require(!wait(), "a cancelled wait takes nothing"); });
      for (int made = 0; made < 2; ++made) let_others_settle(), start(scope, {.name = "patient"}, wait);
      let_others_settle();
      first.cancel();
      for (int sent = 0; sent < 2; ++sent) ends.first.send(0).value(), let_others_settle();
    });
  }
}

constexpr auto listed_channel_cases = std::to_array<Case>({
    {"channel_ends", channel_ends, on_any, 2},
    {"last_receiver_goes", last_receiver_goes, on_any, 2},
    {"arms_of_a_select", arms_of_a_select, in_any_mode, twice_in_each},
    {"buffer_goes_with_last_receiver", buffer_goes_with_last_receiver, in_any_mode, 10},
    {"buffer_outlives_last_sender", buffer_outlives_last_sender, in_any_mode, twice_in_each},
    {.name = "close_meets_cancellation", .program = close_meets_cancellation, .cost = 4, .domains = 2},
    {.name = "selects_cross", .program = selects_cross, .cost = 10, .domains = 2},
    {"cancelled_waiter_is_passed_over", cancelled_waiter_is_passed_over, on_patient_clock, 100},
});

}  // namespace

std::span<const Case> channel_cases() { return listed_channel_cases; }

}  // namespace twinrun::internals
