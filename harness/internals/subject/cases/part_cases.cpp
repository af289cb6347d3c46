// Cases for single parts of the runtimes, on bare threads. With no run around it a part takes so few steps that the
// search meets races which need several preemptions in a row.
#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <utility>

#include <twinrun/backend/lazy_poller.hpp>
#include <twinrun/backend/thread_event.hpp>
#include <twinrun/backend/timers.hpp>
#include <twinrun/core/cancel_tree.hpp>
#include <twinrun/core/run_locals.hpp>
#include <twinrun/core/task_record.hpp>
#include <twinrun/core/watch.hpp>

#include "case.hpp"
#include "domain.hpp"
#include "ready_queues.hpp"
#include "ring_deque.hpp"
#include "task_state.hpp"
#include "task_table.hpp"

namespace twinrun::internals {
namespace {

void on_threads(std::initializer_list<std::function<void()>> works) {
  Outside threads;
  for (const std::function<void()>& work : works) threads.start(work);
}

/// Entries for a queue to pass from thread to thread. The mark on each is plain memory.
class Cargo {
 public:
  explicit Cargo(std::uint32_t count) {
    for (std::uint32_t id = 0; id < count; ++id) entries_.emplace_back(id);
  }
  p2::Coroutine& send(std::size_t id) {
    on_their_way_.add();
    entries_.at(id).usual_stack = false;
    return entries_.at(id);
  }
  /// Returns whether there was one.
  bool receive(p2::Coroutine* entry) {
    if (!entry) return false;
    require(!std::exchange(entry->usual_stack, true), "what goes into a queue comes out once");
    on_their_way_.add(-1);
    return true;
  }
  void require_all_received() const { require(on_their_way_.get() == 0, "what goes into a queue comes out once"); }

 private:
  std::deque<p2::Coroutine> entries_;
  Score on_their_way_;
};

void ring_meets_thieves(const Setup&) {
  Cargo cargo(3);
  p2::RingDeque ring;
  ring.push(cargo.send(0));
  ring.push(cargo.send(1));
  const auto own = [&] {
    cargo.receive(ring.take_newest());
    ring.push(cargo.send(2));
    cargo.receive(ring.take_newest());
  };
  const auto steal = [&] { cargo.receive(ring.take_oldest()), cargo.receive(ring.take_oldest()); };
  pick(2) == 0 ? on_threads({own, steal}) : on_threads({own, steal, steal});
  while (cargo.receive(ring.take_oldest())) continue;
  cargo.require_all_received();
}

/// A thief may empty the ring just as its owner finds it full.
void spill_meets_a_thief(const Setup&) {
  constexpr auto in_order = p2::ReadyQueues::Arrival::in_order;
  const std::uint32_t full = p2::RingDeque::capacity();
  Cargo cargo(full + 1);
  p2::Domain domain;
  p2::ReadyQueues owner(domain, p2::Holder{1});
  p2::ReadyQueues thief(domain, p2::Holder{2});
  for (std::uint32_t id = 0; id < full; ++id) owner.push(cargo.send(id), in_order);
  const auto take_all = [&] {
    while (cargo.receive(thief.take().task) || cargo.receive(thief.steal_from(owner))) continue;
  };
  on_threads({[&] { owner.push(cargo.send(full), in_order); }, take_all});
  p2::ReadyQueues newcomer(domain, p2::Holder{3});
  while (cargo.receive(newcomer.take().task)) continue;
  require(std::ranges::all_of(domain.shared, &p2::SharedQueue::empty), "any worker can take what has been spilled");
  take_all();
  cargo.require_all_received();
}

/// A thief may make a task that it has stolen its own run-next task, which the first worker then has no right to.
void run_next_meets_a_thief(const Setup&) {
  constexpr auto woken = p2::ReadyQueues::Arrival::woken;
  Cargo cargo(4);
  p2::Domain domain;
  p2::ReadyQueues owner(domain, p2::Holder{1});
  p2::ReadyQueues thief(domain, p2::Holder{2});
  const auto wake = [&](std::size_t id) {
    p2::Coroutine& entry = cargo.send(id);
    std::ignore = entry.state.spawn();
    owner.push(entry, woken);
  };
  owner.push(cargo.send(2), p2::ReadyQueues::Arrival::in_order);
  wake(3);
  for (const std::uint32_t id : {3, 2}) {
    p2::Coroutine* task = owner.take().task;
    require(cargo.receive(task) && task->id == id, "a run-next task jumps the queue");
  }
  wake(0);
  const auto own = [&] {
    if (pick(2) == 1) wake(1);
    while (cargo.receive(owner.take().task)) continue;
  };
  const auto steal = [&] {
    p2::Coroutine* stolen = thief.steal_from(owner);
    if (!stolen) return;
    thief.push(*stolen, woken);
    require(!thief.empty() && thief.take().task == stolen, "a run-next task is one worker's");
    cargo.receive(stolen);
  };
  on_threads({own, steal});
  require(owner.empty(), "a run-next task is one worker's");
  while (cargo.receive(thief.take().task)) continue;
  cargo.require_all_received();
}

void shared_queue_is_contended(const Setup&) {
  Cargo cargo(2);
  p2::SharedQueue queue;
  const auto append_and_take = [&](int own) {
    p2::Coroutine& entry = cargo.send(own);
    queue.append(entry, entry);
    cargo.receive(queue.take());
  };
  on_threads({[&] { append_and_take(0); }, [&] { append_and_take(1); }, [&] { cargo.receive(queue.take()); }});
  while (cargo.receive(queue.take())) continue;
  cargo.require_all_received();
}

void triggers_are_contended(const Setup&) {
  Cargo cargo(2);
  p2::Triggers triggers;
  const auto collect = [&] {
    for (p2::Coroutine* entry = triggers.take_all(); cargo.receive(entry);) entry = entry->next;
  };
  on_threads({[&] { triggers.add(cargo.send(0)); }, [&] { triggers.add(cargo.send(1)); }, collect});
  collect();
  cargo.require_all_received();
}

void task_table_is_contended(const Setup&) {
  p2::TaskTable table;
  const auto take_and_give_back = [&] {
    p2::TaskTable::Cache cache;
    for (int round = 0; round < 2; ++round) {
      const std::array entries = {&table.take(cache), &table.take(cache)};
      for (p2::Coroutine* entry : entries) {
        require(std::exchange(entry->usual_stack, false) && &table[entry->id] == entry, "an entry has one task");
      }
      for (p2::Coroutine* entry : entries) entry->usual_stack = true, table.give_back(*entry, cache);
    }
  };
  on_threads({take_and_give_back, take_and_give_back});
}

/// The run does not end if a notification is lost.
void notifications_meet_a_sleeper(const Setup&) {
  std::optional<detail::Poller> poller;
  if (pick(3) == 2) poller.emplace();
  detail::ThreadEvent event;
  std::array<detail::sync::Atomic<bool>, 2> news{};
  const auto tell = [&](int own) { news.at(own).store(true), event.notify(); };
  const auto await_both = [&] {
    for (bool polls = poller.has_value(); !news[0].load() || !news[1].load(); polls = poller && !polls)
      event.sleep(detail::sync::Instant::max(), polls ? &*poller : nullptr);
  };
  on_threads({await_both, [&] { tell(0); }, [&] { tell(1); }});
}

detail::sync::Instant at_second(int second) { return detail::sync::Instant(std::chrono::seconds(second)); }

struct CountingTimer final : detail::Timer {
  explicit CountingTimer(int second, const CountingTimer* earlier = nullptr)
      : Timer(at_second(second)), earlier_timer(earlier) {}
  void fire() noexcept override {
    require(!earlier_timer || earlier_timer->firings == 1, "timers fire in the order of their deadlines");
    ++firings;
  }
  const CountingTimer* earlier_timer;
  int firings = 0;
};

/// Two threads fire the timers of two queues, while a third takes one out and adds another.
void timer_queues_are_contended(const Setup&) {
  std::array<detail::TimerQueue, 2> queues;
  CountingTimer first(1);
  CountingTimer second(2, &first);
  CountingTimer removed(3);
  CountingTimer added(4);
  CountingTimer distant(9);
  queues[0].add(second), queues[1].add(distant), queues[1].add(removed), queues[1].add(first);
  const auto fire = [&] { detail::TimerQueue::fire_due(queues, at_second(5)); };
  int firings_at_removal = 0;
  const auto change = [&] {
    queues[1].remove(removed);
    firings_at_removal = removed.firings;
    queues.at(pick(2)).add(added);
  };
  on_threads({fire, fire, change});
  fire();
  require(first.firings == 1 && second.firings == 1 && added.firings == 1, "each timer that is due fires once");
  require(distant.firings == 0, "no timer fires early");
  require(removed.firings == firings_at_removal, "a timer that has been removed does not fire");
}

/// A cancellation of `outer` meets one of `inner`, a check and a new node. `sibling` is the last that it reaches.
void cancellations_meet(const Setup&) {
  using detail::CancelTree;
  CancelTree tree;
  detail::TaskRecord owner;
  detail::CancelNode outer{.owner = &owner};
  detail::CancelNode inner{.owner = &owner};
  detail::CancelNode leaf{.owner = &owner};
  detail::CancelNode sibling{.owner = &owner};
  detail::CancelNode newcomer{.owner = &owner};
  tree.attach(outer, tree.top()), tree.attach(inner, outer), tree.attach(leaf, inner), tree.attach(sibling, outer);
  const auto check = [&](const detail::CancelNode& node) {
    if (!CancelTree::is_cancelled(node) || node.origin != outer.depth) return;
    require(CancelTree::is_cancelled(sibling) && CancelTree::is_cancelled(inner),
            "a cancellation takes effect at one instant");
  };
  const auto cancel_inner = [&] {
    tree.cancel(inner);
    require(leaf.state.load() == detail::CancelNode::State::cancelled,
            "a cancellation has ended each wait below it when it returns");
    check(inner);
  };
  const auto come_and_go = [&] {
    tree.attach(newcomer, inner);
    check(newcomer);
    check(outer);
    const bool is_due = CancelTree::is_cancelled(inner);
    require(!is_due || CancelTree::is_cancelled(newcomer), "a cancellation reaches a node that is new");
    CancelTree::detach(newcomer);
  };
  const auto cancel_outer = [&] { tree.cancel(outer); };
  pick(2) == 0 ? on_threads({cancel_outer, cancel_inner, come_and_go}) : on_threads({cancel_outer, come_and_go});
}

/// A look at a task that has long been parked meets its wake-up and a dump. `is_whole` stands for its stack.
void stack_moves_once(const Setup&) {
  p2::TaskState state;
  bool is_whole = true;
  std::ignore = state.spawn();
  state.begin_turn();
  std::ignore = std::tuple{state.park(detail::Signal::wake), state.look()};
  const auto move = [&](bool aside) {
    require(std::exchange(is_whole, !aside) == aside, "one thread at a time moves a stack");
    state.end_move(aside);
  };
  const auto bring_back = [&] { state.begin_move_back() ? move(false) : void(); };
  const auto use = [&] { require(is_whole, "a stack is whole while it is used"); };
  const auto look = [&] {
    for (int looks = 0; looks < 3; ++looks) state.look() == p2::TaskState::Look::still_parked ? move(true) : void();
  };
  const auto run = [&] {
    std::ignore = state.signal(detail::Signal::wake);
    state.begin_turn();
    if (state.is_aside()) bring_back();
    use();
  };
  const auto dump = [&] {
    if (state.detain()) bring_back(), use(), state.let_go();
  };
  if (pick(2) == 1) look();
  on_threads({look, run, dump});
  use();
}

void pins_meet_the_end(const Setup&) {
  detail::TaskRecord task;
  bool has_ended = false;
  const auto signal = [&] {
    if (const detail::Pin pin(task); pin) require(!has_ended, "a task that is pinned does not end");
  };
  on_threads({signal, signal, [&] { detail::Pin::retire(task), has_ended = true; }});
}

void things_are_made_once(const Setup&) {
  detail::LazyPoller poller;
  detail::RunLocals locals;
  const std::array<char, 2> keys{};
  Score made;
  const auto use = [&](int own) {
    made.add(poller.make());
    poller.get()->dispatch();
    for (const int key : {own, 1 - own}) {
      const auto make = [&] { return made.add(), std::make_shared<int>(key); };
      require(locals.get<int>(&keys.at(key), make) == key, "what a run makes at first use is made once");
    }
  };
  on_threads({[&] { use(0); }, [&] { use(1); }});
  require(made.get() == 3 && !locals.take(&made) && locals.take(&keys[0]) && locals.take(&keys[1]),
          "what a run makes at first use is made once");
}

void watches_are_reused(const Setup&) {
  const detail::Watch* const first = detail::Watch::lease().get();
  require(detail::Watch::lease().get() == first, "a socket takes the watch of one that is gone");
  const auto hold_two = [] {
    const detail::Watch::Lease one = detail::Watch::lease();
    require(one != detail::Watch::lease(), "a watch has one socket");
  };
  on_threads({hold_two, hold_two});
}

/// A part is the same in all setups, so one will do.
constexpr Case part(std::string_view name, void (*main)(const Setup&), unsigned cost) {
  const auto suits = [](const Setup& setup) {
    return on_one_worker(setup) && on_patient_clock(setup) && !on_shipped_sizes(setup);
  };
  return {.name = name, .suits = suits, .cost = cost, .main = main};
}

constexpr auto listed_part_cases = std::to_array<Case>({
    part("ring_meets_thieves", ring_meets_thieves, 1),
    part("spill_meets_a_thief", spill_meets_a_thief, 3),
    part("run_next_meets_a_thief", run_next_meets_a_thief, 3),
    part("shared_queue_is_contended", shared_queue_is_contended, 3),
    part("triggers_are_contended", triggers_are_contended, 10),
    part("task_table_is_contended", task_table_is_contended, 10),
    part("notifications_meet_a_sleeper", notifications_meet_a_sleeper, 2),
    part("timer_queues_are_contended", timer_queues_are_contended, 1),
    part("cancellations_meet", cancellations_meet, 1),
    part("stack_moves_once", stack_moves_once, 2),
    part("pins_meet_the_end", pins_meet_the_end, 10),
    part("things_are_made_once", things_are_made_once, 10),
    part("watches_are_reused", watches_are_reused, 10),
});

}  // namespace

std::span<const Case> part_cases() { return listed_part_cases; }

}  // namespace twinrun::internals
