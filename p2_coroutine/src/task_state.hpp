// A task's state and its pending signals share one atomic word, so a signal and a change of state cannot pass each
// other.
//
//           spawner            worker              worker
//    idle -----------> ready ---------> running ------------> dead --> idle
//                       ^ ^               | | |
//                       | +---------------+ | |   worker: it yielded, or the signal that it parks for had come
//                       |                   | |
//                       +--- waiting <------+ |   in: worker; out: whoever sends `wake`
//                       +--- suspended <----+ |   in: worker; out: whoever sends `resume`
//                       +--- migrating <------+   in: the old domain's worker; out: the new domain's
//
// A signal that finds any other state only sets its bit. A task leaves `running` only after its stack is switched out,
// and whoever moves it to `ready`, and nobody else, is told to enqueue it. While a ready task is a worker's run-next
// task, the word also names that worker, and whoever takes the name out has dequeued it.
#pragma once

#include <cstdint>

#include <twinrun/backend.hpp>
#include <twinrun/backend/faults.hpp>
#include <twinrun/platform/sync.hpp>

#include "probes.hpp"

namespace twinrun::p2 {

using namespace detail;

enum class State : std::uint32_t { idle, ready, running, waiting, suspended, migrating, dead };

/// What the caller of a transition must do.
enum class [[nodiscard]] Duty : bool { none, enqueue };

/// A worker's number, from 1.
enum class Holder : std::uint16_t {};

class TaskState {
 public:
  Duty spawn() {
    move_alone(State::idle, State::ready);
    return Duty::enqueue;
  }

  void begin_turn() {
    // Only the worker that dequeued the task sets `has_run_bit`, so adding it cannot carry.
    move(State::ready, State::running, ~word_.load() & has_run_bit);
  }

  // For the run-next task. See ready_queues.hpp.

  /// From `ready`, for one who has the duty to enqueue it; or from `waiting`, as its `wake`.
  void hold(State from, Holder holder) {
    const auto before = word_.fetch_add(distance(from, State::ready) + bits_of(holder));
    if (from != State::ready) moved(before, from, State::ready);
  }
  bool is_held_by(Holder holder) const { return (word_.load() & holder_mask) == bits_of(holder); }
  /// Dequeues it, if it is still that worker's, and leaves it `ready` or begins its turn.
  [[nodiscard]] bool claim(Holder holder, State to) {
    for (std::uint32_t word = word_.load(); (word & holder_mask) == bits_of(holder);) {
      if (!word_.compare_exchange_strong(word, with(word & ~holder_mask, to))) continue;
      if (to != State::ready) moved(word, State::ready, to);
      return true;
    }
    return false;
  }

  Duty requeue() {
    move(State::running, State::ready);
    return Duty::enqueue;
  }

  /// After the task has switched out to wait for `signal`. If that came meanwhile, the task is ready again.
  Duty park(Signal signal) {
    std::uint32_t word = word_.load();
    while (true) {
      const bool came = (word & pending_bit(signal)) != 0 && !planted(Fault::early_signal_dropped);
      const State next = came ? State::ready : parked_for(signal);
      if (word_.compare_exchange_strong(word, with(word & ~(pending_bit(signal) | seen_bit), next))) {
        moved(word, State::running, next);
        return came ? Duty::enqueue : Duty::none;
      }
    }
  }

  /// From any thread, and safe in a signal handler.
  Duty signal(Signal signal) {
    std::uint32_t word = word_.load();
    while (true) {
      const bool awaited = state_in(word) == parked_for(signal);
      if (word_.compare_exchange_strong(word, awaited ? with(word, State::ready) : word | pending_bit(signal))) {
        if (awaited) moved(word, parked_for(signal), State::ready);
        if (planted(Fault::split_task) && state_in(word) == State::migrating) return Duty::enqueue;
        return awaited ? Duty::enqueue : Duty::none;
      }
    }
  }

  void depart() { move(State::running, State::migrating); }

  Duty arrive() {
    move(State::migrating, State::ready);
    return Duty::enqueue;
  }

  void finish() { move_alone(State::running, State::dead); }
  void recycle() { move_alone(State::dead, State::idle); }

  /// From any thread. If the task is not running, its next turn does not begin until `let_go`, and this returns true.
  bool detain() {
    if (state_in(word_.fetch_or(detained_bit)) != State::running) return true;
    let_go();
    return false;
  }
  void let_go() { word_.fetch_and(~detained_bit); }

  // For compact stacks. Whoever has set `moving_bit` is copying the stack, one way or the other.

  enum class Look : std::uint8_t {
    busy,
    parked,        ///< Look again later.
    still_parked,  ///< Since the last look. Its stack counts as aside from now on, and the caller must `end_move`.
  };
  Look look() {
    for (std::uint32_t word = word_.load();;) {
      const bool is_parked = state_in(word) == State::waiting || state_in(word) == State::suspended;
      if (!is_parked || (word & aside_bit) != 0) return Look::busy;
      const bool is_stale = (word & (seen_bit | detained_bit)) == seen_bit;
      if (word_.compare_exchange_strong(word, word | (is_stale ? aside_bit | moving_bit : seen_bit))) {
        return is_stale ? Look::still_parked : Look::parked;
      }
    }
  }
  /// False if the stack is whole. Otherwise the caller must bring it back, and `end_move`.
  [[nodiscard]] bool begin_move_back() {
    for (sync::Backoff backoff;;) {
      std::uint32_t word = word_.load();
      if ((word & aside_bit) == 0) return false;
      if ((word & moving_bit) != 0) {
        backoff.pause();
      } else if (word_.compare_exchange_strong(word, word | moving_bit)) {
        return true;
      }
    }
  }
  void end_move(bool is_aside) { word_.fetch_and(~(moving_bit | seen_bit | (is_aside ? 0 : aside_bit))); }

  State state() const { return state_in(word_.load()); }
  bool is_aside() const { return (word_.load() & aside_bit) != 0; }
  bool has_run() const { return (word_.load() & has_run_bit) != 0; }

 private:
  static constexpr std::uint32_t state_mask = 7;
  static constexpr std::uint32_t has_run_bit = 8;
  static constexpr std::uint32_t detained_bit = 64;
  static constexpr std::uint32_t seen_bit = 128;
  static constexpr std::uint32_t aside_bit = 256;
  static constexpr std::uint32_t moving_bit = 512;
  static constexpr std::uint32_t holder_mask = 0xffff'0000;
  static constexpr std::uint32_t bits_of(Holder holder) { return static_cast<std::uint32_t>(holder) << 16; }
  static constexpr std::uint32_t pending_bit(Signal signal) { return signal == Signal::wake ? 16 : 32; }

  static State parked_for(Signal signal) { return signal == Signal::wake ? State::waiting : State::suspended; }
  static State state_in(std::uint32_t word) { return static_cast<State>(word & state_mask); }
  static std::uint32_t with(std::uint32_t word, State state) {
    return (word & ~state_mask) | static_cast<std::uint32_t>(state);
  }

  static std::uint32_t distance(State from, State to) {
    return static_cast<std::uint32_t>(to) - static_cast<std::uint32_t>(from);
  }

  /// Keeps whatever signals arrive meanwhile.
  void move(State from, State to, std::uint32_t bits = 0) {
    moved(word_.fetch_add(distance(from, to) + bits), from, to);
  }

  /// For when nobody can signal the task: before its handle exists, and after `Pin::retire`. The queue or the table
  /// that it goes into next orders this store.
  void move_alone(State from, State to) {
    moved(word_.load(), from, to);
    word_.store(static_cast<std::uint32_t>(to), std::memory_order_relaxed);
  }

  /// Every transition passes through here.
  void moved(std::uint32_t before, State from, State to) const {
    probe(*this, state_in(before), to);
    // One test serves for both, so a turn pays nothing for the chance of a dump.
    const std::uint32_t watched = to == State::running ? state_mask | detained_bit : state_mask;
    if ((before & watched) != static_cast<std::uint32_t>(from)) [[unlikely]]
      moved_unusually(before, from);
  }

  [[gnu::cold, gnu::noinline]] void moved_unusually(std::uint32_t before, State from) const {
    if (state_in(before) != from) sync::invariant_broken("a task made an illegal change of state");
    for (sync::Backoff backoff; (word_.load() & detained_bit) != 0;) backoff.pause();
  }

  sync::Atomic<std::uint32_t> word_ = 0;
};

}  // namespace twinrun::p2
