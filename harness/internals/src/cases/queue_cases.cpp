// Cases for the ready queues and the strands.
#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>
#include <tuple>

#include <twinrun/cancellation.hpp>
#include <twinrun/channel.hpp>
#include <twinrun/core/task_record.hpp>
#include <twinrun/scheduling.hpp>
#include <twinrun/time.hpp>

#include "case.hpp"

namespace twinrun::internals {
namespace {

constexpr std::string_view runs_once = "each task runs exactly once";

void use_whole_turn() {
  for (int unit = 0; unit < detail::full_budget; ++unit) std::ignore = cancelled();
}

int count_leaves(int depth) {
  if (depth == 0) return 1;
  int leaves = 0;
  const auto half = [&] { leaves += count_leaves(depth - 1); };
  together({{"left", half}, {"right", half}});
  return leaves;
}

void stealing(Outside&) { require(count_leaves(3) == 8, runs_once); }

void ring_overflow(Outside&) {
  std::array<int, 16> runs{};
  with_scope([&](Scope& scope) {
    for (std::size_t index = 0; index < runs.size(); ++index) {
      const Priority priority = index % 4 == 0 ? Priority::low : index % 7 == 0 ? Priority::high : Priority::normal;
      start(scope, {.priority = priority}, [&runs, index] {
        for (std::size_t turn = 0; turn < index % 5; ++turn) yield();
        ++runs[index];
      });
    }
  });
  require(std::ranges::all_of(runs, [](int count) { return count == 1; }), runs_once);
}

void strand_reuse(Outside&) {
  int next = 0;
  int total = 0;
  const auto keep_a_number = [&] {
    const volatile int own = ++next;
    yield();
    total += own;
  };
  for (int wave = 0; wave < 4; ++wave) together({{"first", keep_a_number}, {"second", keep_a_number}});
  require(total == 8 * 9 / 2, "a task goes on from its own stack");
}

void rethrow_after_yield(const std::string& own) try {
  try {
    throw std::runtime_error(own);
  } catch (...) {
    yield();
    throw;
  }
} catch (const std::runtime_error& error) {
  require(error.what() == own, "an exception in flight follows its task");
}

void exceptions_in_flight(Outside&) {
  together({{"first", [] { rethrow_after_yield("first"); }}, {"second", [] { rethrow_after_yield("second"); }}});
}

void blocked_worker(Outside&) {
  for (int round = 0; round < 3; ++round) block_until_helped();
}

/// Two tasks that wake each other until they are cancelled.
void start_rally(Scope& scope, Priority priority) {
  const auto ends = channel<int>(0);
  start(scope, {.name = "server", .priority = priority}, [sender = ends.first] {
    while (sender.send(0)) continue;
  });
  start(scope, {.name = "receiver", .priority = priority}, [receiver = ends.second] {
    while (receiver.recv()) continue;
  });
}

void rally_beside_bystander(Outside&) {
  with_scope([](Scope& scope) {
    start_rally(scope, Priority::normal);
    yield();
    yield();
    scope.cancel();
  });
}

/// All that can put a task off, at once: a more urgent level, jumps to the front, and a spill to the shared queue.
void longest_wait(Outside&) {
  with_scope([](Scope& scope) {
    set_priority(Priority::low);
    start_rally(scope, Priority::high);
    for (int rally = 0; rally < 4; ++rally) start_rally(scope, Priority::low);
    for (int turn = 0; turn < 4; ++turn) yield();
    scope.cancel();
  });
}

void background_beside_busy(Outside&) {
  bool finished = false;
  const auto work = [&] {
    while (!finished) use_whole_turn();
  };
  const auto get_demoted = [&] {
    for (int turn = 0; turn < 4; ++turn) yield();
    finished = true;
  };
  together({{"busy", work}, {"yielder", get_demoted}});
}

void busy_beside_yielders(Outside&) {
  constexpr int yielders = 6;
  constexpr int busy_turns = 20;
  int light_turns = 0;
  bool finished = false;
  with_scope([&](Scope& scope) {
    for (int made = 0; made < yielders; ++made) {
      start(scope, {.name = "yielder"}, [&] {
        while (!finished) {
          yield();
          ++light_turns;
        }
      });
    }
    for (int turn = 0; turn < busy_turns; ++turn) use_whole_turn();
    light_turns = 0;
    for (int turn = 0; turn < busy_turns; ++turn) use_whole_turn();
    require(light_turns <= busy_turns, "beside tasks that only yield, a busy task gets at least half of the turns");
    finished = true;
  });
}

void yielding_beside_timer(Outside&) {
  bool woke = false;
  const auto nap = [&] { woke = sleep(std::chrono::microseconds(100)).has_value(); };
  const auto spin = [&] {
    while (!woke) yield();
  };
  together({{"sleeper", nap}, {"yielder", spin}});
}

constexpr auto listed_queue_cases = std::to_array<Case>({
    {"strand_reuse", strand_reuse},
    {.name = "strand_reuse_on_fixed_stacks", .program = strand_reuse, .fixed_stacks = 3},
    {"stealing", stealing},
    {"ring_overflow", ring_overflow},
    {"exceptions_in_flight", exceptions_in_flight},
    {"blocked_worker", blocked_worker},
    {.name = "rally_beside_bystander", .program = rally_beside_bystander, .only_on = lone_worker},
    {"longest_wait", longest_wait},
    {.name = "background_beside_busy", .program = background_beside_busy, .only_on = lone_worker},
    {.name = "busy_beside_yielders", .program = busy_beside_yielders, .only_on = lone_worker},
    {.name = "yielding_beside_timer", .program = yielding_beside_timer, .only_on = lone_worker},
});

}  // namespace

std::span<const Case> queue_cases() { return listed_queue_cases; }

}  // namespace twinrun::internals
