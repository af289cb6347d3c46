#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <twinrun/reports/results.hpp>

#include "controlled_run.hpp"
#include "level_shares.hpp"
#include "probes.hpp"
#include "subject/subject.hpp"
#include "turn_account.hpp"

namespace twinrun::internals {

struct Violation {
  Verdict verdict = Verdict::illegal;
  std::string rule;
  std::string message;
};

/// How often each change of state was made.
class TransitionCounts {
 public:
  void add(p2::State from, p2::State to) { ++counts_[std::to_underlying(from)][std::to_underlying(to)]; }
  /// Every legal one.
  reports::Transitions list() const;

 private:
  static constexpr std::size_t states = 7;
  std::array<std::array<std::uint64_t, states>, states> counts_{};
};

/// Keeps its own books on one run of P2 from what the probes say, and throws a Violation when they show a broken rule.
class Auditor {
 public:
  Auditor(plain::ControlledRun& run, const Setup& setup, TransitionCounts& counts)
      : run_(run), setup_(setup), counts_(counts) {}

  void observe(p2::Milestone milestone, const p2::Coroutine& coroutine, const p2::Domain& domain);
  void observe(const p2::TaskState& state, p2::State from, p2::State to);
  void observe(const p2::Domain& domain);
  void observe(const detail::Schedulable& running, const p2::Handback& handback);
  void observe(const detail::Schedulable& running);
  void observe(const detail::Timer& timer, bool is_armed);
  void observe(const detail::Poller&) { has_poller_ = true; }
  /// One of the runtime's own checks has failed on the calling thread.
  [[noreturn]] void observe(std::string_view broken);
  /// Every thread waits, and the clock is about to move on.
  void observe_standstill();

  /// The latest events of the task at fault or, if none is known, of all.
  std::vector<std::string> history() const;

 private:
  using ThreadId = detail::TaskIndex;
  using Instant = detail::sync::Instant;
  struct DomainBook;

  /// Of an entry in the table of tasks, which one task after another has.
  struct TaskBook {
    std::uint32_t id = 0;
    std::string name;
    bool is_named = false;
    p2::State state{};
    DomainBook* queued_in = nullptr;
    std::uint64_t queued_in_round = 0;
    std::optional<p2::Level> counted_at;  ///< Set while it is in the shares of its domain.
    std::optional<ThreadId> worker;
    p2::Ticket ticket;  ///< As it was when the task last switched out.
    Priority priority = Priority::normal;
    TurnAccount account;
  };

  struct WorkerBook {
    ThreadId thread;
    DomainBook* domain;
    TaskBook* running = nullptr;
    bool gave_turn = false;  ///< In this round.
  };

  /// In a round, each worker of the domain gives a turn or is found asleep. So whichever has a task in its queues gives
  /// at least as many turns as there are rounds, and nobody needs to know which that is.
  struct DomainBook {
    std::vector<WorkerBook*> workers;  ///< Those that have started.
    bool has_one_worker = false;
    std::optional<unsigned> number;  ///< As the first task that ran here knew it.
    std::uint64_t round = 0;
    std::uint64_t queued = 0;
    std::uint64_t most_queued = 0;
    LevelShares shares;
  };

  struct Event {
    std::uint64_t step;
    ThreadId thread;
    const TaskBook* task;
    std::optional<p2::Milestone> milestone;  ///< Otherwise it is a change of state.
    p2::State from{};
    p2::State to{};
  };

  TaskBook& book_of(const p2::TaskState& state);
  WorkerBook* worker_on(ThreadId thread);
  void enqueue(TaskBook& task, DomainBook& domain, p2::Level level);
  void dequeue(TaskBook& task, DomainBook& domain);
  void begin_turn(TaskBook& task, unsigned own_number);
  void check_ticket(const TaskBook& task, p2::Ticket ticket);
  void keep_ticket(TaskBook& task, p2::Ticket ticket);
  void count_turn(WorkerBook& worker);
  void check_wait(const TaskBook& task);
  void check_sleepers();
  void check_timers();
  void check_descriptors();
  /// Null unless the worker has no task and sleeps.
  const plain::Sleep* sleep_of(const WorkerBook& worker) const;
  /// Whether some worker is free, and none of those will look about by itself before `time`.
  bool do_free_workers_sleep_past(Instant time) const;
  Instant now() const { return run_.controller().now(); }
  static ThreadId current_thread() { return detail::this_record().id; }
  [[noreturn]] void blame(const TaskBook& task, std::string_view rule, std::string_view what);

  static std::string name_of(const TaskBook& task);
  std::string name_of(ThreadId thread) const;

  plain::ControlledRun& run_;
  Setup setup_;
  TransitionCounts& counts_;
  std::deque<TaskBook> tasks_;
  std::unordered_map<const p2::TaskState*, TaskBook*> tasks_by_address_;
  std::unordered_map<const p2::Domain*, DomainBook> domains_;
  std::deque<WorkerBook> workers_;
  std::unordered_map<const p2::Strand*, const TaskBook*> strand_owners_;
  std::unordered_map<const detail::Timer*, Instant> timers_;  ///< With their deadlines on the run's clock.
  bool has_poller_ = false;
  std::vector<Event> events_;
  const TaskBook* culprit_ = nullptr;
};

}  // namespace twinrun::internals
